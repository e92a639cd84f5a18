#include "core/study/plan/retention_plan.hpp"

#include "core/base/concerning.hpp"
#include "core/base/strings.hpp"
#include "core/spec/training.hpp"
#include "core/study/tasks/task_use.hpp"

namespace eigenscope::study {
namespace {

/// Uses only the study's and the task's settings, so the result is the same for every method. A key that is a grid
/// keeps its default.
spec::Values trained_transfer_settings(const StudyFile& study, const TaskEntry& task) {
    spec::Values given;
    for (const auto* key : {"epochs", "batch_size", "learning_rate", "warmup_ratio", "weight_decay", "max_grad_norm"}) {
        const auto& grid = task.training.contains(key) ? task.training : study.training;
        if (grid.contains(key) && grid.at(key).size() == 1) {
            given[key] = grid.at(key).front();
        }
    }
    auto settings = spec::resolve(spec::training_parameters({}), given);
    for (const auto* of_the_encoder : {"max_length", "standardise", "follow_checkpoint", "head_start", "query_length",
                                       "cosine_scale", "similarity_loss"}) {
        settings.erase(of_the_encoder);
    }
    return settings;
}

void add_probe(Plan& plan, const TaskData& task) {
    constexpr std::size_t default_transfer_rows = 1000;
    const auto& name = task.entry.name;
    plan.probes[name] = draw_probe_rows(task, plan.study.probe_train_size.value_or(default_transfer_rows), plan.rows);
    plan.probe_metrics[name] = task.metric;
    if (plan.study.trained_probe) {
        plan.trained_probes[name] = trained_transfer_settings(plan.study, task.entry);
    }
}

void add_to_models(Plan& plan, const std::string& name, const RetentionRows& rows, const Progress& progress) {
    for (auto& model : plan.models) {
        auto noting = progress;
        noting.on_note = [&](std::string_view note) {
            progress.note(fmt::format("{}: {}", model.reference.name, note));
        };
        model.retention[name] = for_checkpoint(rows, model.reference.folder, model.config, noting);
    }
}

void add_retention_task(Plan& plan, const TaskData& task, std::map<std::string, RetentionRows>& rows,
                        const Progress& progress) {
    const auto& entry = task.entry;
    const bool has_classes = task.kind->has(spec::Capability::class_labels);
    const bool is_scored = is_scored_from_vectors(task) || (has_classes && is_probed(plan.study, entry));
    if (is_scored && (entry.name == store::general_set || entry.name == store::general_holdout_set)) {
        throw InputError("that name belongs to the general set, which every run is scored on; choose another");
    }
    if (is_scored && has_classes) {
        add_probe(plan, task);
    } else if (is_scored) {
        rows[entry.name] = draw_retention_rows(task, plan.rows);
    } else if (!has_classes && !entry.fine_tune && !serves_as_split(plan.study, entry)) {
        const auto cause = fmt::format("retention is measured on classes, on pairs of texts with a score, or on "
                                       "queries and documents, but this task is {}",
                                       task.kind->name);
        if (!plan.study.probe) {
            throw InputError("{}; remove it, or fine-tune on it", cause);
        }
        progress.note(fmt::format("{}: {}, so it is left out.", entry.name, cause));
    }
}

} // namespace

std::map<std::string, RetentionRows> add_retention_rows(Plan& plan, const std::vector<TaskData>& tasks,
                                                        const Progress& progress) {
    std::map<std::string, RetentionRows> rows{{store::general_set, general_rows(store::general_set, plan.rows)}};
    if (selects_by_retention(plan.study)) {
        rows[store::general_holdout_set] = general_rows(store::general_holdout_set, plan.rows);
    }
    for (const auto& task : tasks) {
        concerning("task " + task.entry.name, [&] { add_retention_task(plan, task, rows, progress); });
    }
    return rows;
}

void add_retention(Plan& plan, const std::vector<TaskData>& tasks, const Progress& progress) {
    for (const auto& [name, rows] : add_retention_rows(plan, tasks, progress)) {
        concerning("task " + name, [&] { add_to_models(plan, name, rows, progress); });
    }
}

bool selects_by_retention(const StudyFile& study) {
    if (!study.select_by.empty() && study.select_by != "score" && study.select_by != "retention") {
        throw InputError("{}", unknown_name_message("select_by", study.select_by, {"score", "retention"}));
    }
    return study.select_by == "retention";
}

} // namespace eigenscope::study
