#include "core/store/migration.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/store/batch.hpp"
#include "core/store/json.hpp"
#include "core/store/mirror.hpp"
#include "core/store/scoring.hpp"

#include <algorithm>
#include <set>
#include <thread>

namespace eigenscope::store {

namespace fs = std::filesystem;

namespace {

/// Each key gets the value that reproduces the behaviour from before the key existed.
void add_later_training_keys(spec::Values& training) {
    training.insert({{"check_every", {}},
                     {"cosine_scale", {}},
                     {"deterministic", false},
                     {"follow_checkpoint", false},
                     {"head_learning_rate", {}},
                     {"head_pooling", {}},
                     {"head_start", "transformers"},
                     {"keep_best", false},
                     {"layer_decay", 1.0},
                     {"mean_padding", false},
                     {"patience", {}},
                     {"query_length", {}},
                     {"similarity_loss", {}},
                     {"standardise", false}});
}

void add_later_parameters(const std::string& method, int layers, spec::Values& parameters) {
    const bool from_identity = parameters.contains("start") && parameters.at("start") == spec::Value("identity");
    spec::MethodValues later = {{"repina-i", {{"scale_by_task", false}, {"strength", {}}}},
                                {"repina-mlp",
                                 {{"layer", layers},
                                  {"scale", from_identity ? 0.1 : 1.0},
                                  {"scale_by_task", false},
                                  {"start", "glorot"},
                                  {"strength", {}}}},
                                {"r3f", {{"spectral_norm", false}}}};
    parameters.merge(later[method]);
}

/// `Settings` is a run's configuration, or the settings of a study's series.
template <typename Settings>
void add_later_keys(const std::string& method, int layers, Settings& settings) {
    add_later_training_keys(settings.training);
    add_later_parameters(method, layers, settings.parameters);
    for (auto& [companion, parameters] : settings.with) {
        add_later_parameters(companion, layers, parameters);
    }
}

bool has_training_keys(const RunRecord& run) {
    return run.is_trained_here() && run.configuration.training.contains("batch_size");
}

/// Release 0.1.0, which listed no `files`, took the majority class from the scored rows rather than the training rows,
/// and so marked some runs as failed although they had learnt.
void correct_majority(RunRecord& run, const Workspace& workspace) {
    if (!run.failed || !run.files.empty()) {
        return;
    }
    const TaskSettings& task = run.configuration.task;
    auto corrected = run.majority_scores;
    for (auto& [name, scores] : corrected) {
        const Split& split = task.splits.at(name);
        const auto labels = labels_of(kind_of(task), workspace.read_rows(split.rows), split.label_names);
        scores = Scorer(task, name).trivial_scores(workspace, task, labels);
    }
    run.majority_scores = corrected;
    run.failed = run.fails_by(task.metric, task.failure_threshold);
}

/// Release 0.1.0 stored only the evaluation set's number of probe rows, which equals the setting unless that set's size
/// capped it.
void add_probe_rows(Condition& condition, const TaskSettings& task) {
    const auto eval = task.splits.find(spec::eval_split);
    for (const auto& [name, split] : task.splits) {
        if (eval != task.splits.end() && (name == spec::eval_split || condition.probe_rows < eval->second.rows.count)) {
            condition.split_probe_rows.try_emplace(name, std::min(condition.probe_rows, split.rows.count));
        }
    }
}

/// Format 1 broke a challenge set's scores down by every column. The columns of HANS, MNLI and the demo are safe to
/// name.
void add_breakdown(Condition& condition, const TaskSettings& task) {
    if (task.splits.size() > task.splits.count(spec::eval_split) + task.splits.count(spec::holdout_split)) {
        for (const auto& [name, split] : task.splits) {
            condition.breakdown[name] = {"genre", "heuristic", "pattern", "subcase"};
        }
    }
}

std::vector<fs::path> files_in(const fs::path& folder, std::string_view extension) {
    std::vector<fs::path> files;
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(folder, missing)) {
        if (entry.path().extension() == extension) {
            files.push_back(entry.path());
        }
    }
    return files;
}

/// A damaged file is left unchanged, so that the damage is reported when the file is next read.
void unless_damaged(const std::function<void()>& change) {
    try {
        change();
    } catch (const InputError&) {
        return;
    }
}

/// Returns false if another process holds a run's lock.
bool rewrite_records(const Workspace& workspace) {
    for (const auto& id : workspace.run_ids()) {
        const auto folder = workspace.run(id);
        const auto lock = folder.try_lock();
        if (!lock) {
            return false;
        }
        unless_damaged([&] {
            auto run = folder.read(lock);
            // Reading skips the correction if the rows are damaged, and writing would make that final.
            correct_majority(run, workspace);
            folder.write(run);
        });
    }
    for (const auto& file : files_in(workspace.path() / "studies", ".json")) {
        unless_damaged([&] { write_file(file, to_json_text(read_study_record(file, workspace.path()))); });
    }
    for (const auto* folder : {"launched", "demo"}) {
        for (const auto& file : files_in(workspace.path() / folder, ".toml")) {
            if (const auto text = read_file(file); upgraded_source(text) != text) {
                write_file(file, upgraded_source(text));
            }
        }
    }
    return true;
}

/// An engine or a Slurm job of the earlier release could not read what the migration writes.
bool is_in_use(const Workspace& workspace) {
    return SlurmFolder(workspace).has_batches() || std::ranges::any_of(workspace.run_ids(), [&](const auto& id) {
               // An engine on another host may show only by its heartbeat.
               return FileLock::is_held(workspace.run(id).path() / "lock") ||
                      workspace.read_run(id).status == Status::running;
           });
}

} // namespace

RunOrigin take_origin(RunRecord& run) {
    using Kind = RunOrigin::Kind;
    using ChosenOn = RunOrigin::ChosenOn;
    const auto take = [&](const std::string& key) {
        const std::string value = run.noted(key);
        run.provenance.erase(key);
        return value;
    };
    const bool is_opened = run.method == "embeddings" && run.total_steps == 0 && run.provenance.contains("file");
    const std::string rows = take("chosen_on");
    // Release abbef05 said only in a note that another program had kept its best checkpoint.
    const bool is_chosen = !rows.empty() || std::ranges::any_of(run.notes, [](const std::string& note) {
        return note.ends_with("its score is too high.") || note.find("kept as the best") != std::string::npos;
    });
    return {.kind = run.provenance.contains("recorded_by") ? Kind::recorded
                    : run.configuration.imported           ? Kind::imported
                    : is_opened                            ? Kind::opened
                                                           : Kind::trained,
            .chosen_on = rows == spec::eval_split ? ChosenOn::evaluation_rows
                         : rows == "other"        ? ChosenOn::other_rows
                         : is_chosen              ? ChosenOn::unknown_rows
                                                  : ChosenOn::nothing,
            .attempt = parse_integer(take("attempt")).value_or(0),
            .first_attempt = take("first_attempt"),
            .output_dir = take("output_dir"),
            .measures_training_rows = take("probed_rows") == spec::train_split,
            .compared_with = take("compared_with"),
            .cls_only = !take("cls_only").empty()};
}

void add_later_settings(RunRecord& run) {
    auto& configuration = run.configuration;
    if (has_training_keys(run)) {
        add_later_keys(run.method, configuration.model.layers, configuration);
    }
    if (!configuration.task.head_training.empty()) {
        add_later_training_keys(configuration.task.head_training);
    }
}

void add_later_settings(StudyRecord& study) {
    for (auto& series : study.settings) {
        add_later_keys(series.method, series.layers, series);
    }
}

void upgrade_run(RunRecord& run, const fs::path& workspace) {
    unless_damaged([&] { correct_majority(run, Workspace::at(workspace)); });
}

void upgrade_study(StudyRecord& study, const fs::path& workspace) {
    study.source = upgraded_source(study.source);
    std::set<std::pair<std::size_t, std::string>> seen;
    std::set<std::tuple<std::string, std::string, std::string>> settled;
    for (const auto& listed : study.runs) {
        if (seen.contains({listed.condition, listed.series})) {
            continue;
        }
        const auto run = Workspace::at(workspace).read_run(listed.id);
        if (run.method.empty()) {
            continue;
        }
        seen.emplace(listed.condition, listed.series);
        auto& condition = study.conditions[listed.condition];
        add_probe_rows(condition, run.configuration.task);
        add_breakdown(condition, run.configuration.task);
        if (has_training_keys(run) && !run.configuration.task.predicts &&
            settled.emplace(condition.model, condition.task, listed.series).second) {
            const auto& own = run.configuration;
            auto& training = study.settings
                                 .emplace_back(condition.model, own.model.layers, own.model.hidden_size, condition.task,
                                               run.method, own.parameters, own.with, own.training)
                                 .training;
            // Where `standardise` had no effect, its stored value was not a choice, so a regression task that is added
            // later must not inherit it.
            training["standardise"] = !kind_of(own.task).has(spec::Capability::standardising) || run.total_steps == 0;
        }
    }
}

std::string upgraded_source(const std::string& source) {
    auto lines = split(source, '\n');
    std::erase_if(lines, [](const std::string& line) { return line == "defaults = 1" || line == "defaults = 2"; });
    return join(lines, "\n");
}

void migrate(const Workspace& workspace, const std::function<void()>& mark) {
    if (read_mirror(workspace.path())) {
        return;
    }
    try {
        // Waiting keeps this process from writing a record that another's migration has yet to replace.
        FileLock turn;
        while (!(turn = FileLock::try_acquire(workspace.cache_folder() / "migration.lock"))) {
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        }
        int version = 0;
        read_versioned<Json>(workspace.path() / "workspace.json", {}, &version);
        if (version < format_version && !is_in_use(workspace) && rewrite_records(workspace)) {
            mark();
        }
    } catch (const std::system_error&) {
        // The workspace is read-only, or its disk is full.
        return;
    }
}

} // namespace eigenscope::store
