#include "core/study/plan/plan.hpp"

#include "core/base/concerning.hpp"
#include "core/base/strings.hpp"
#include "core/spec/bias.hpp"
#include "core/spec/paper_tasks.hpp"
#include "core/spec/splits.hpp"
#include "core/spec/storage.hpp"
#include "core/spec/training.hpp"
#include "core/store/workspace.hpp"
#include "core/study/file/slurm_settings.hpp"
#include "core/study/plan/retention_plan.hpp"
#include "core/study/plan/run_identity.hpp"
#include "core/study/plan/run_limit.hpp"
#include "core/study/plan/sweeps.hpp"
#include "core/study/tasks/task_labels.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace eigenscope::study {
namespace {

/// The task's `failure_threshold` as a number. Throws InputError for one that does not suit it or its metric.
std::optional<double> failure_threshold_of(const TaskEntry& task, const std::string& metric) {
    if (!task.failure_threshold) {
        return std::nullopt;
    }
    if (task.failure_threshold != spec::Value("paper")) {
        const spec::Parameter threshold{.name = "failure_threshold",
                                        .maximum = analysis::find_metric(metric).unit == "%" ? 1 : INFINITY,
                                        .maximum_reason = "it is a fraction, such as 0.54 for 54%"};
        return std::get<double>(spec::checked_value(threshold, *task.failure_threshold));
    }
    const auto* known = spec::find_paper_task(task.name);
    if (known == nullptr || known->metric != metric) {
        throw InputError(
            "the paper has no failure threshold for {} by {}; give a fraction, or remove failure_threshold", task.name,
            metric);
    }
    return known->failure_threshold;
}

void check_study(const StudyFile& study) {
    if (study.models.empty()) {
        throw InputError(R"(the study names no model; add one such as model = "google-bert/bert-base-uncased")");
    }
    if (std::ranges::none_of(study.tasks, &TaskEntry::fine_tune)) {
        throw InputError("the study has no task to fine-tune on; add a [[task]] with a name and its files");
    }
    if (study.methods.empty() && study.imports.empty()) {
        throw InputError(R"(the study has no method; add a [[method]] with name = "std")");
    }
    const bool only_compares =
        study.methods.empty() && !study.probe && std::ranges::count(study.imports, "", &ImportEntry::tuned) == 0;
    if (!only_compares &&
        std::ranges::any_of(study.tasks, [](const TaskEntry& task) { return task.columns.ignore_labels; })) {
        throw InputError("texts without labels cannot be trained or scored on; remove no_labels, or keep only "
                         "[[import]] tables with the key tuned");
    }
    if (std::set(study.seeds.begin(), study.seeds.end()).size() < study.seeds.size()) {
        throw InputError("seeds lists a seed twice, which would count one run as two");
    }
    for (const auto seed : study.select_seeds) {
        if (std::ranges::count(study.seeds, seed) == 0) {
            throw InputError("select_seeds has {}, which is not among the seeds", seed);
        }
    }
    if (study.jobs == 0) {
        throw InputError("jobs = 0 would run nothing; use 1 or more");
    }
    if (study.retrain_learning_rate) {
        spec::checked_value({.name = "retrain_learning_rate"}, *study.retrain_learning_rate);
        if (!study.decouple) {
            throw InputError(
                "retrain_learning_rate is for the heads that decouple = true retrains; add that, or remove it");
        }
    }
    if (study.trained_probe && !study.probe && std::ranges::all_of(study.tasks, &TaskEntry::fine_tune)) {
        throw InputError("trained_probe = true adds to the probes of probe = true or of a retention task; add one, or "
                         "remove it");
    }
    if (study.probe && study.tasks.size() < 2) {
        throw InputError("probe = true needs a second [[task]] to probe on; fine_tune = false keeps it from training");
    }
}

void check_reach_of_methods(const StudyFile& study) {
    std::vector<std::string> names;
    for (const auto& task : study.tasks) {
        if (task.fine_tune) {
            names.push_back(task.name);
        }
    }
    for (const auto& method : study.methods) {
        for (const auto& name : method.tasks) {
            if (std::ranges::count(names, name) == 0) {
                throw InputError("method {}: {}", method.name, unknown_name_message("fine-tuning task", name, names));
            }
        }
        for (const auto& model : method.models) {
            if (std::ranges::count(study.models, model) == 0) {
                throw InputError("method {}: {}", method.name, unknown_name_message("model", model, study.models));
            }
        }
    }
    for (const auto& model : study.models) {
        const auto runs = [&](const MethodEntry& method) { return method.runs_on(model); };
        if (study.imports.empty() && std::ranges::none_of(study.methods, runs)) {
            throw InputError("no method has '{}' among its models; add it to one, or remove it from the study", model);
        }
    }
    for (const auto& task : study.tasks) {
        const auto runs = [&](const MethodEntry& method) { return method.runs_on(task); };
        if (task.fine_tune && study.imports.empty() && std::ranges::none_of(study.methods, runs)) {
            throw InputError("no method has '{}' among its tasks; add it to one, or give it fine_tune = false",
                             task.name);
        }
    }
}

/// The one setup that an import belongs to.
const Setup& setup_of(const Plan& plan, const std::vector<Setup>& setups, const ImportEntry& entry) {
    if (entry.path.empty() == entry.tuned.empty() || entry.method.empty() || (!entry.seed && entry.tuned.empty())) {
        throw InputError("it needs the keys path, method and seed, or else tuned and method");
    }
    const auto fits = [&](const Setup& setup) {
        return (entry.model.empty() || entry.model == plan.models[setup.model].reference.name) &&
               (entry.task.empty() || entry.task == setup.task.entry.name);
    };
    if (const auto count = std::ranges::count_if(setups, fits); count != 1) {
        throw InputError("it fits {} of the study's models and sets of rows; with model and task, name one base "
                         "model of the study and one task that has no grid",
                         count);
    }
    return *std::ranges::find_if(setups, fits);
}

store::Condition condition_of(const Plan& plan, const std::string& model, const TaskData& task, const Draw& draw) {
    store::Condition condition{.model = model,
                               .task = task.entry.name,
                               .metric = task.metric,
                               .train_rows = draw.train.count,
                               .size = draw.size,
                               .label_noise = draw.label_noise,
                               .data_seed = draw.data_seed,
                               .failure_threshold = failure_threshold_of(task.entry, task.metric),
                               .group = task.entry.group};
    for (const auto& [name, split] : draw.splits) {
        condition.split_hashes[name] = split.rows.hash;
        condition.row_files[name][split.rows.hash] = split.rows.file;
        condition.breakdown[name] = task.rows_of(name).breakdown;
        condition.split_probe_rows[name] =
            std::min<std::size_t>(split.rows.count, spec::integer_of(plan.storage, "probe_rows"));
    }
    condition.row_files[spec::train_split][draw.train.hash] = draw.train.file;
    condition.probe_rows = condition.split_probe_rows.at(spec::eval_split);
    return condition;
}

spec::Values resolve_table(const std::string& table, const std::vector<spec::Parameter>& parameters,
                           const spec::Values& stated, const spec::Values& locked, const Progress& progress) {
    const auto today = concerning(table, [&] { return spec::resolve(parameters, stated); });
    auto values = today;
    for (auto& [key, value] : values) {
        value = stated.contains(key) || !locked.contains(key) ? value : locked.at(key);
    }
    if (values != today) {
        progress.note(kept_settings_note(table, values, today));
    }
    return values;
}

void open_models(Plan& plan, const Progress& progress) {
    for (const auto& name : plan.study.models) {
        const auto& model = plan.models.emplace_back(open_model(name, progress));
        for (const auto layer : plan.study.stored_layers) {
            if (layer > model.config.layers) {
                throw InputError("[storage]: layers has {}, but {} has {}", layer, name,
                                 counted(model.config.layers, "layer"));
            }
        }
    }
}

void add_sweeps(Plan& plan, const std::vector<TaskData>& tasks, const Progress& progress) {
    std::map<std::string, std::vector<Draw>> draws;
    for (const auto& task : tasks) {
        const auto& name = task.entry.name;
        concerning("task " + name, [&] {
            draws[name] = task.entry.fine_tune ? draw_rows(task, plan.rows, progress) : std::vector<Draw>();
            note_analyses_left_out(plan.study, task, progress);
        });
    }
    std::vector<Setup> setups;
    for (std::size_t model = 0; model < plan.models.size(); ++model) {
        for (const auto& task : tasks) {
            for (const auto& draw : draws[task.entry.name]) {
                setups.push_back({model, plan.conditions.size(), task, draw});
                plan.conditions.push_back(condition_of(plan, plan.study.models[model], task, draw));
            }
        }
    }
    std::size_t runs = 0;
    for (const auto& setup : setups) {
        for (const auto& method : plan.study.methods) {
            if (!method.runs_on(setup.task.entry) || !method.runs_on(plan.study.models[setup.model])) {
                continue;
            }
            const auto first = plan.sweeps.size();
            concerning(fmt::format("method {} on {} with {}", method.name, setup.task.entry.name,
                                   plan.study.models[setup.model]),
                       [&] { add_method(plan, setup, method, progress); });
            runs = count_runs(plan, first, runs);
        }
    }
    for (const auto& entry : plan.study.imports) {
        concerning(entry.tuned.empty() ? "import " + entry.path : entry.method,
                   [&] { add_import(plan, setup_of(plan, setups, entry), entry, progress); });
    }
}

void choose_baseline(Plan& plan) {
    const auto& wanted = plan.study.baseline;
    std::vector<std::string> series;
    for (const auto& sweep : plan.sweeps) {
        const auto& run = sweep.trials.front().prototype;
        if (sweep.role == Role::bias_only) {
            continue;
        }
        const bool alone = run.configuration.with.empty();
        if (sweep.series == wanted || (alone && run.method == (wanted.empty() ? "std" : wanted))) {
            plan.baseline = sweep.series;
            return;
        }
        series.push_back(sweep.series);
    }
    if (!wanted.empty()) {
        throw InputError("{}", unknown_name_message("baseline", wanted, series));
    }
    if (series.empty()) {
        throw InputError("no method runs on any of the study's models and tasks together");
    }
    plan.baseline = series.front();
}

} // namespace

const std::vector<std::int64_t>& Plan::trial_seeds() const {
    return study.select_seeds.empty() ? study.seeds : study.select_seeds;
}

store::RunRecord Plan::run(const Sweep& sweep, const Trial& trial, std::int64_t seed) const {
    auto record = trial.prototype;
    const auto& model = record.configuration.model = models[sweep.model].reference;
    record.seed = seed;
    if (!model.hash.empty()) {
        record.id = run_id(model, seed, trial.identity);
        if (trial.helper) {
            const auto& helper = sweeps[*trial.helper].trials.front();
            record.configuration.task.bias_run = run_id(model, helper.prototype.seed, helper.identity);
        }
    }
    return record;
}

LockedSettings locked_settings_of(const std::string& study, const std::filesystem::path& workspace) {
    const auto stored =
        store::Workspace::exists(workspace) ? store::Workspace::open(workspace).read_study(study) : std::nullopt;
    return stored ? LockedSettings(*stored) : LockedSettings();
}

Plan make_plan(const StudyFile& study, const Progress& progress, LockedSettings locked) {
    Plan plan{.study = study, .locked = std::move(locked)};
    if (study.seeds.empty()) {
        plan.study.seeds = {1};
    }
    check_size(plan.study);
    check_study(plan.study);
    check_reach_of_methods(plan.study);
    check_settings(study);

    auto noting = progress;
    noting.on_note = [&](std::string_view note) {
        if (std::ranges::count(plan.notes, note) == 0) {
            plan.notes.emplace_back(note);
            progress.note(note);
        }
    };
    plan.storage = resolve_table("[storage]", spec::storage_parameters(), study.storage, plan.locked.storage(), noting);
    plan.bias = resolve_table("[bias]", spec::bias_parameters(), study.bias, plan.locked.bias(), noting);
    const auto tasks = read_tasks(study, noting);
    open_models(plan, noting);
    add_retention(plan, tasks, noting);
    add_sweeps(plan, tasks, noting);
    choose_baseline(plan);
    return plan;
}

void assume_stored_weights(Plan& plan, const std::filesystem::path& workspace) {
    if (!store::Workspace::exists(workspace)) {
        return;
    }
    for (const auto& run : store::Workspace::open(workspace).read_runs()) {
        for (auto& model : plan.models) {
            if (model.reference.folder == run.configuration.model.folder) {
                model.reference.hash = run.configuration.model.hash;
            }
        }
    }
}

void fetch_weights(Plan& plan, const Progress& progress) {
    for (auto& model : plan.models) {
        fetch_weights(model, progress);
    }
}

} // namespace eigenscope::study
