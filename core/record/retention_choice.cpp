#include "core/record/retention_choice.hpp"

#include "core/base/concerning.hpp"
#include "core/hub/model.hpp"
#include "core/spec/training.hpp"
#include "core/store/recorded.hpp"
#include "core/study/plan/retention_plan.hpp"
#include "core/study/tasks/retention_tasks.hpp"
#include "core/study/tasks/task_naming.hpp"

#include <algorithm>

namespace eigenscope::record {
namespace {

struct CheckpointFiles {
    std::filesystem::path folder;
    spec::ModelConfig config;
};

/// `transformers` does not download the files that state a checkpoint's pooling and prompts, so they are fetched here.
CheckpointFiles checkpoint_files(const Start& start, const Progress& progress) {
    CheckpointFiles files{start.checkpoint};
    std::error_code missing;
    if (!start.revision.empty() && hub::is_hub_id(start.model) && !std::filesystem::exists(start.model, missing)) {
        try {
            files.folder = hub::resolve_model(start.model + '@' + start.revision, hub::Need::tokenizer).folder;
        } catch (const InputError& error) {
            progress.note(fmt::format("Retention may not use the checkpoint's own pooling, as {}.", error.what()));
        }
    }
    try {
        files.config = spec::read_model_config(files.folder);
    } catch (const InputError&) {
        // The program runs the model, so it need not be one that the engine knows.
        files.config = {};
    }
    return files;
}

/// A name is a file or folder of rows, a study file, or else a task of the catalogue.
study::StudyFile study_of_named_tasks(const std::vector<std::string>& names) {
    study::StudyFile named;
    for (const std::string& name : names) {
        if (std::error_code missing; name.ends_with(".toml")) {
            const study::StudyFile file = study::read_study_file(name);
            std::ranges::remove_copy_if(file.tasks, std::back_inserter(named.tasks), &study::TaskEntry::fine_tune);
            named.data_folder = file.data_folder;
            named.probe_train_size = file.probe_train_size;
        } else if (data::find_task(name) != nullptr && !std::filesystem::exists(name, missing)) {
            named.tasks.push_back({.name = name, .fine_tune = false});
        } else {
            const auto path = std::filesystem::absolute(name).lexically_normal();
            named.tasks.push_back({.name = study::task_name_for(path, named.tasks), .eval = path, .fine_tune = false});
        }
    }
    return named;
}

void add_named_tasks(const store::Workspace& workspace, const Start& start, RetentionChoice& choice) {
    const Progress progress{.on_note = [&](std::string_view note) {
        if (std::ranges::count(choice.notes, note) == 0) {
            choice.notes.emplace_back(note);
        }
    }};
    study::Plan plan{.study = study_of_named_tasks(start.retention.value_or(std::vector<std::string>()))};
    if (plan.study.tasks.empty() && choice.tasks.contains(store::general_set)) {
        return;
    }
    const auto rows = study::add_retention_rows(plan, study::read_tasks(plan.study, progress), progress);
    const CheckpointFiles checkpoint = checkpoint_files(start, progress);
    for (const auto& [name, own] : rows) {
        choice.tasks.try_emplace(name, study::for_checkpoint(own, checkpoint.folder, checkpoint.config, progress));
    }
    choice.probes.merge(plan.probes);
    plan.rows.store_in(workspace);
}

/// Takes a study's tasks as its own run has them, so that both runs are scored alike.
void adopt_tasks(const store::RunRecord& run, const store::StudyRecord& study, bool only_general,
                 RetentionChoice& choice) {
    const store::RunConfiguration& settings = run.configuration;
    for (const auto& [name, task] : settings.task.retention) {
        if (name == store::general_set || (!only_general && name != store::general_holdout_set)) {
            choice.tasks.try_emplace(name, task);
        }
    }
    for (const auto& [name, task] : settings.task.probes) {
        if (!only_general && study.probe_metrics.contains(name)) {
            choice.probes.try_emplace(name, task);
        }
    }
    if (choice.probe_length == 0 && settings.training.contains("max_length")) {
        choice.probe_pooling = spec::pooling_named(settings.head_pooling);
        choice.probe_length = spec::integer_of(settings.training, "max_length");
    }
}

/// Results match tasks by name, so a name that a comparable run uses for other rows or settings gets a number.
template <typename Task>
void rename_clashes(std::map<std::string, Task>& own, std::map<std::string, Task> store::TaskSettings::* of_run,
                    const std::vector<const store::RunRecord*>& comparable) {
    for (auto& [wanted, task] : std::exchange(own, {})) {
        std::string name = wanted;
        const auto clashes = [&](const store::RunRecord* run) {
            const auto& others = run->configuration.task.*of_run;
            return others.contains(name) && others.at(name) != task;
        };
        for (int number = 2; wanted != store::general_set && std::ranges::any_of(comparable, clashes); ++number) {
            name = fmt::format("{} (other rows, {})", wanted, number);
        }
        own[name] = std::move(task);
    }
}

} // namespace

RetentionChoice choose_retention(const store::Workspace& workspace, const Start& start, const store::RunRecord& own,
                                 const std::vector<store::RunRecord>& runs,
                                 const std::vector<store::StudyRecord>& studies) {
    RetentionChoice choice{.probe_pooling = start.head_pooling};
    if (!start.embeds_texts) {
        return choice;
    }
    std::vector<const store::RunRecord*> comparable;
    for (const store::RunRecord& run : runs) {
        if (run.configuration.task.predicts || !store::on_same_rows(run, own) || !store::may_share_weights(run, own)) {
            continue;
        }
        bool is_shown = run.is_recorded();
        for (const store::StudyRecord& study : studies) {
            if (std::ranges::count(study.runs, run.id, &store::StudyRun::id) > 0) {
                adopt_tasks(run, study, start.retention.has_value(), choice);
                is_shown = true;
            }
        }
        if (is_shown) {
            comparable.push_back(&run);
        }
    }
    if (choice.probe_length == 0) {
        choice.probe_length = spec::integer_of(spec::resolve(spec::training_parameters({}), {}), "max_length");
    }
    // A resumed run keeps the tasks that it was scored on at step 0.
    if (start.resume_step == 0) {
        concerning("retention", [&] { add_named_tasks(workspace, start, choice); });
    }
    bool has_modules = false;
    for (auto& [name, task] : choice.tasks) {
        has_modules = !std::exchange(task.modules, "").empty() || has_modules;
    }
    if (has_modules) {
        choice.notes.emplace_back(
            "Retention is measured on the encoder's own vectors, without the checkpoint's further "
            "sentence-transformers modules.");
    }
    if (start.retention) {
        rename_clashes(choice.tasks, &store::TaskSettings::retention, comparable);
        rename_clashes(choice.probes, &store::TaskSettings::probes, comparable);
    }
    return choice;
}

} // namespace eigenscope::record
