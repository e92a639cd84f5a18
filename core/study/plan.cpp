#include "core/study/plan.hpp"

#include "core/base/strings.hpp"
#include "core/hub/sha256.hpp"
#include "core/spec/methods.hpp"
#include "core/spec/storage.hpp"
#include "core/spec/training.hpp"
#include "core/study/context.hpp"
#include "core/study/trainer_folder.hpp"
#include "core/study/variants.hpp"

#include <algorithm>
#include <set>

namespace eigenscope::study {
namespace {

constexpr std::size_t default_probe_train_size = 1000;

/// One model with one draw of one task's rows.
struct Setup {
    std::size_t model;
    std::size_t condition;
    const TaskData& task;
    const Draw& draw;
};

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
    if (study.probe && study.tasks.size() < 2) {
        throw InputError("probe = true needs a second [[task]] to probe on; fine_tune = false keeps it from training");
    }
}

std::string values_text(const spec::Values& values) {
    std::string text;
    for (const auto& [name, value] : values) {
        text += fmt::format("{}={};", name, spec::value_text(value));
    }
    return text;
}

/// Stored ids depend on this text, so a setting may join it only where it differs from its default.
std::string data_identity(const store::TaskSettings& task) {
    const auto holdout = task.splits.find("holdout");
    const auto& eval = task.splits.at("eval");
    return fmt::format("train={}\neval={}\nholdout={}\noutputs={}\nkept={}\npositive={}\n", task.train.hash,
                       eval.rows.hash, holdout == task.splits.end() ? "" : holdout->second.rows.hash,
                       join(task.outputs, "\t"), task.keeps_head, eval.positive);
}

std::string method_identity(const store::RunRecord& run, const spec::ModelConfig& model) {
    const auto& configuration = run.configuration;
    auto training = spec::without_defaults(spec::training_parameters(model), configuration.training);
    training.erase("device");
    const auto parameters =
        spec::without_defaults(spec::find_method(run.method).parameters(model), configuration.parameters);
    return fmt::format("method={}\nrevision={}\nparameters={}\ntraining={}\n", run.method,
                       configuration.method_revision, values_text(parameters), values_text(training));
}

store::TaskSettings task_settings(const Plan& plan, const Setup& setup, const Head& head) {
    store::TaskSettings task{.name = setup.task.entry.name,
                             .metric = setup.task.metric,
                             .outputs = head.names,
                             .keeps_head = head.kept,
                             .data_seed = setup.draw.data_seed,
                             .label_noise = setup.draw.label_noise,
                             .train = setup.draw.train,
                             .splits = setup.draw.splits};
    for (auto& [name, split] : task.splits) {
        std::vector<int> output_labels;
        output_labels.reserve(head.labels.size());
        for (const int label : head.labels) {
            output_labels.push_back(label < 0 ? -1 : split.output_labels[label]);
        }
        split.output_labels = output_labels;
        split.probe_rows = std::min<std::size_t>(split.rows.count, spec::integer_of(plan.storage, "probe_rows"));
    }
    return task;
}

store::RunRecord prototype_of(const Plan& plan, const Setup& setup, const Variant& variant, const Head& head) {
    const auto& model = plan.models[setup.model];
    std::set<int> layers(plan.study.stored_layers.begin(), plan.study.stored_layers.end());
    if (variant.parameters.contains("layer")) {
        layers.insert(spec::integer_of(variant.parameters, "layer"));
    }
    layers.erase(model.config.layers);

    store::RunRecord run{.total_steps = spec::TrainingSettings(variant.training).total_steps(setup.draw.train.count),
                         .configuration = {.task = task_settings(plan, setup, head),
                                           .parameters = variant.parameters,
                                           .training = variant.training,
                                           .storage = plan.storage,
                                           .stored_layers = {layers.begin(), layers.end()},
                                           .scratch = plan.study.scratch},
                         .provenance = {{"model_revision", model.revision}, {"train_sha256", setup.draw.train.hash}},
                         .notes = {head.note}};
    for (const auto& [name, split] : setup.draw.splits) {
        run.provenance[name + "_sha256"] = split.rows.hash;
    }
    return run;
}

void add_method(Plan& plan, const Setup& setup, const MethodEntry& method, const Progress& progress) {
    const auto& model = plan.models[setup.model].config;
    const auto first_own = std::ssize(plan.contests);
    const bool has_holdout = setup.draw.splits.contains("holdout");
    for (const auto& variant : variants_of(plan.study, setup.task.entry, method, model, has_holdout)) {
        const bool trains = spec::integer_of(variant.training, "epochs") > 0;
        if (trains && !setup.task.train) {
            throw InputError(R"(the task has no training rows; add train = "FILE", or epochs = 0 to only evaluate)");
        }
        const auto head = choose_head(model.head_labels, setup.task.entry.head_labels, *setup.task.eval, trains);
        progress.note(fmt::format("{}: {}", setup.task.entry.name, head.note));
        auto run = prototype_of(plan, setup, variant, head);
        run.method = method.name;
        run.configuration.method_revision = spec::find_method(method.name).revision;

        auto contest = std::ranges::find_if(plan.contests, [&](const Contest& other) {
            return other.condition == setup.condition && other.series == variant.series;
        });
        if (contest == plan.contests.end()) {
            contest = plan.contests.insert(contest, {setup.model, setup.condition, variant.series});
        } else if (contest - plan.contests.begin() < first_own) {
            throw InputError("two [[method]] tables would both be called '{}'; remove one or give it a title",
                             variant.series);
        }
        const auto identity = data_identity(run.configuration.task) + method_identity(run, model);
        contest->candidates.push_back({variant.setting, std::move(run), identity});
    }
}

void add_import(Plan& plan, const Setup& setup, const ImportEntry& entry, const Progress& progress) {
    const auto& model = plan.models[setup.model].config;
    const auto folder = open_trainer_folder(entry.path, model, progress);
    const auto head = choose_head(folder.head_labels, entry.head_labels, *setup.task.eval, false);
    // Of the training keys, only those that say how to run the model apply.
    auto variant = variants_of(plan.study, setup.task.entry, {.name = "std"}, model, false).front();
    auto run = prototype_of(plan, setup, variant, head);
    std::erase_if(run.configuration.training, [](const auto& setting) {
        return setting.first != "max_length" && setting.first != "precision" && setting.first != "device";
    });
    run.method = entry.method;
    run.seed = *entry.seed;
    run.total_steps = folder.source.steps.back();
    run.configuration.imported = folder.source;
    run.notes = {"Imported from a Trainer folder, which does not record the rows that it was trained on."};
    const auto identity = fmt::format(
        "{}imported={}\nmethod={}\nmax_length={}\nprecision={}\n", data_identity(run.configuration.task), folder.hash,
        entry.method, spec::integer_of(variant.training, "max_length"), spec::choice_of(variant.training, "precision"));
    plan.contests.push_back({setup.model, setup.condition, entry.method + " (imported)", {{"", run, identity}}, true});
}

/// The one setup that an import belongs to.
const Setup& setup_of(const Plan& plan, const std::vector<Setup>& setups, const ImportEntry& entry) {
    if (entry.path.empty() || entry.method.empty() || !entry.seed) {
        throw InputError("it needs the keys path, method and seed");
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
                               .probe_rows = std::min<std::size_t>(draw.splits.at("eval").rows.count,
                                                                   spec::integer_of(plan.storage, "probe_rows"))};
    for (const auto& [name, split] : draw.splits) {
        condition.split_hashes[name] = split.rows.hash;
    }
    return condition;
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

void add_contests(Plan& plan, const std::vector<TaskData>& tasks, const Progress& progress) {
    std::map<std::string, std::vector<Draw>> draws;
    for (const auto& task : tasks) {
        const auto& name = task.entry.name;
        concerning("task " + name, [&] {
            draws[name] = task.entry.fine_tune ? draw_rows(task, plan.rows, progress) : std::vector<Draw>();
            if (plan.study.probe) {
                plan.probes[name] =
                    draw_probe_rows(task, plan.study.probe_train_size.value_or(default_probe_train_size), plan.rows);
                plan.probe_metrics[name] = task.metric;
            }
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
    for (const auto& setup : setups) {
        for (const auto& method : plan.study.methods) {
            concerning(fmt::format("method {} on {} with {}", method.name, setup.task.entry.name,
                                   plan.study.models[setup.model]),
                       [&] { add_method(plan, setup, method, progress); });
        }
    }
    for (const auto& entry : plan.study.imports) {
        concerning("import " + entry.path, [&] { add_import(plan, setup_of(plan, setups, entry), entry, progress); });
    }
}

void choose_baseline(Plan& plan) {
    std::vector<std::string> series;
    for (const auto& contest : plan.contests) {
        const auto& method = contest.candidates.front().prototype.method;
        const auto& wanted = plan.study.baseline;
        if (contest.series == wanted || method == (wanted.empty() ? "std" : wanted)) {
            plan.baseline = contest.series;
            return;
        }
        series.push_back(contest.series);
    }
    if (!plan.study.baseline.empty()) {
        throw InputError("{}", unknown_name_message("baseline", plan.study.baseline, series));
    }
    plan.baseline = series.front();
}

} // namespace

const std::vector<std::int64_t>& Plan::trial_seeds() const {
    return study.select_seeds.empty() ? study.seeds : study.select_seeds;
}

store::RunRecord Plan::run(const Contest& contest, const Candidate& candidate, std::int64_t seed) const {
    auto record = candidate.prototype;
    const auto& model = record.configuration.model = models[contest.model].reference;
    record.seed = seed;
    if (!model.hash.empty()) {
        record.id =
            hub::sha256(fmt::format("model={}\nseed={}\n{}", model.hash, seed, candidate.identity)).substr(0, 12);
    }
    return record;
}

Plan make_plan(const StudyFile& study, const Progress& progress) {
    Plan plan{.study = study};
    if (study.seeds.empty()) {
        plan.study.seeds = {1};
    }
    check_study(plan.study);
    plan.storage = concerning("[storage]", [&] { return spec::resolve(spec::storage_parameters(), study.storage); });

    auto noting = progress;
    noting.on_note = [&](std::string_view note) {
        if (std::ranges::count(plan.notes, note) == 0) {
            plan.notes.emplace_back(note);
            progress.note(note);
        }
    };
    const auto tasks = read_tasks(study, noting);
    open_models(plan, noting);
    add_contests(plan, tasks, noting);
    choose_baseline(plan);
    return plan;
}

void fetch_weights(Plan& plan, const Progress& progress) {
    for (auto& model : plan.models) {
        fetch_weights(model, progress);
    }
}

} // namespace eigenscope::study
