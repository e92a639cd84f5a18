#include "core/record/opening.hpp"

#include "core/base/log.hpp"
#include "core/base/named.hpp"
#include "core/data/labels/labels.hpp"
#include "core/hub/sha256.hpp"
#include "core/record/retention_choice.hpp"
#include "core/record/starting_weights.hpp"
#include "core/record/study_match.hpp"
#include "core/spec/storage.hpp"
#include "core/store/recorded.hpp"

#include <algorithm>
#include <random>
#include <thread>

namespace eigenscope::record {
namespace {

namespace fs = std::filesystem;
using Runs = std::vector<store::RunRecord>;

/// A study may give the hub id of a model that the program loaded from the hub's cache folder.
bool has_model(const store::RunRecord& run, const Start& start) {
    const store::ModelRef& model = run.configuration.model;
    std::error_code missing;
    return (model.name == start.model || fs::equivalent(model.name, start.model, missing) ||
            fs::equivalent(model.folder, start.model, missing)) &&
           model.layers == start.layers && model.hidden_size == start.width;
}

bool has_settings(const store::RunRecord& run, const Start& start) {
    return run.configuration.parameters == start.parameters && run.configuration.training == start.training;
}

/// The workspace's runs that may have the same rows as the new run, with the likeliest first.
Runs candidates_for(const Start& start, Runs runs, const std::vector<store::StudyRecord>& studies) {
    std::set<std::string> in_studies;
    for (const store::StudyRecord& study : studies) {
        std::ranges::for_each(study.runs, [&](const store::StudyRun& run) { in_studies.insert(run.id); });
    }
    const bool resumes = start.resume_step > 0;
    const auto has_folder = [&](const store::RunRecord& run) {
        return !start.output_dir.empty() && run.origin.output_dir == start.output_dir;
    };
    std::erase_if(runs, [&](const store::RunRecord& run) {
        const store::TaskSettings& task = run.configuration.task;
        const bool is_own = run.is_recorded() && run.method == start.method && run.seed == start.seed &&
                            has_model(run, start) && (has_folder(run) || has_settings(run, start));
        return !task.splits.contains(spec::eval_split) || task.predicts || (resumes && !is_own);
    });
    std::ranges::sort(runs, std::greater(), [&](const store::RunRecord& run) {
        return std::tuple(in_studies.contains(run.id), has_model(run, start), resumes && has_folder(run),
                          run.noted("started"), run.origin.attempt, run.id);
    });
    return runs;
}

std::optional<text::Tokenizer> tokenizer_for(const store::Workspace& workspace, const Start& start, const Runs& runs) {
    for (const store::RunRecord& run : runs) {
        const store::ModelRef& model = run.configuration.model;
        if (!start.eval.tokens.empty() && has_model(run, start) && !model.hash.empty() &&
            text::Tokenizer::is_in(workspace.model_folder(model))) {
            return text::Tokenizer(workspace.model_folder(model));
        }
    }
    return std::nullopt;
}

/// Also returns the stored run that has the same rows, if there is one.
std::pair<PlacedRows, std::optional<store::RunRecord>> place_rows(const store::Workspace& workspace, const Start& start,
                                                                  const Runs& candidates,
                                                                  const std::optional<text::Tokenizer>& tokenizer) {
    std::set<std::string> tried;
    for (const store::RunRecord& run : candidates) {
        const store::TaskSettings& task = run.configuration.task;
        if (tried.insert(task.kind + task.train.hash + task.splits.at(spec::eval_split).rows.hash).second) {
            try {
                if (auto placed = as_known_rows(workspace, start, task, tokenizer)) {
                    return {std::move(*placed), run};
                }
            } catch (const InputError&) {
                // Another run's damaged rows are no reason to lose this run.
                continue;
            }
        }
    }
    if (start.resume_step > 0) {
        throw InputError("the training resumes at step {}, but {} has no run of '{}' with this model, seed and rows to "
                         "continue. Recording must begin at step 0, since later steps are compared with it",
                         start.resume_step, workspace.path().string(), start.method);
    }
    return {as_new_rows(workspace, start), std::nullopt};
}

void apply_choices(store::RunConfiguration& configuration, const Start& start) {
    store::TaskSettings& task = configuration.task;
    store::Split& split = task.splits.at(spec::eval_split);
    task.name = start.task.empty() ? task.name : start.task;
    task.metric = start.metric.empty() ? task.metric : find_named(start.kind->metrics, "metric", start.metric).name;
    if (!start.positive.empty()) {
        if (!start.kind->has(spec::Capability::class_predictions)) {
            throw InputError("{}", start.kind->refusal("'positive'", spec::Capability::class_predictions));
        }
        const auto output = data::find_label(start.labels, start.positive);
        if (!output) {
            throw InputError("{}", unknown_name_message("positive label", start.positive, start.labels));
        }
        split.positive = split.output_labels.at(*output);
    }
    if (task.metric == "f1" && split.positive < 0) {
        throw InputError("f1 scores a single class; name it with 'positive', or use macro_f1");
    }
    spec::Values given;
    for (const auto& [key, number] : {std::pair("probe_rows", start.probe_rows), {"snapshots", start.snapshots}}) {
        if (number) {
            given[key] = *number;
        }
    }
    const spec::Values storage = spec::resolve(spec::storage_parameters(), given);
    if (start.probe_rows || split.probe_rows == 0) {
        split.probe_rows = std::min<std::size_t>(split.rows.count, spec::integer_of(storage, "probe_rows"));
    }
    configuration.storage = {{"probe_rows", static_cast<std::int64_t>(split.probe_rows)},
                             {"snapshots", storage.at("snapshots")},
                             {"vectors", true}};
    for (const int layer : std::set(start.keep_layers.begin(), start.keep_layers.end())) {
        if (layer < 0 || layer > start.layers) {
            throw InputError("layer {} cannot be kept, as the model has the layers 0 to {}", layer, start.layers);
        }
        if (layer < start.layers) {
            configuration.stored_layers.push_back(layer);
        }
    }
}

store::RunRecord new_record(const Start& start, const store::TaskSettings& task, const Runs& runs) {
    const auto same_model = std::ranges::find_if(runs, [&](const auto& run) { return has_model(run, start); });
    store::RunRecord run{
        {.method = start.method,
         .seed = start.seed,
         .total_steps = start.total_steps,
         .configuration = {
             .model = {.name = same_model != runs.end() ? same_model->configuration.model.name : start.model,
                       .hash = start.resume_step > 0 ? "" : starting_weights_hash(start),
                       .layers = start.layers,
                       .hidden_size = start.width},
             .task = task,
             .parameters = start.parameters,
             .training = start.training,
             .head_pooling = std::string(spec::pooling_name(start.head_pooling))}}};
    apply_choices(run.configuration, start);
    if (start.kind->has(spec::Capability::scored_from_vectors)) {
        // The program embeds the texts, with prompts and lengths of its own.
        run.configuration.task.embedding = {.pooling = run.configuration.head_pooling};
    }
    run.trainable_parameters = start.trainable_parameters;
    run.origin = {.kind = store::RunOrigin::Kind::recorded,
                  .output_dir = start.output_dir,
                  .measures_training_rows = start.measures_training_rows};
    run.provenance = start.provenance;
    run.provenance.try_emplace("recorded_by", "eigenscope record");
    if (!start.revision.empty() && start.changed_weights.empty()) {
        run.provenance["model_revision"] = start.revision;
    }
    run.provenance["started"] = time_now();
    run.provenance["train_sha256"] = task.train.hash;
    run.provenance["eval_sha256"] = task.splits.at(spec::eval_split).rows.hash;
    return run;
}

std::string identity_of(const store::RunRecord& run) {
    const store::RunConfiguration& own = run.configuration;
    // Two runs with unknown training rows cannot be assumed to share them.
    const auto train = own.task.train.hash.empty() ? std::to_string(std::random_device()()) : own.task.train.hash;
    auto text =
        fmt::format("recorded={:?}\nmodel={:?} {} {}\nseed={}\n{}={} {}\n", run.method, own.model.name,
                    own.model.layers, own.model.hidden_size, run.seed, own.task.kind, train, run.noted("eval_sha256"));
    for (const auto* settings : {&own.parameters, &own.training}) {
        for (const auto& [name, value] : *settings) {
            text += fmt::format("{:?}={:?}\n", name, spec::value_text(value));
        }
    }
    return text;
}

/// The program's code may have changed although its settings have not, so running it again counts as a new attempt.
void take_new_id(const store::Workspace& workspace, const Runs& runs, OpenedRun& opened) {
    store::RunRecord& run = opened.record;
    const std::string identity = identity_of(run);
    const auto id_of = [&](std::int64_t attempt) {
        return hub::sha256(fmt::format("{}attempt={}", identity, attempt)).substr(0, 12);
    };
    std::int64_t attempt = 0;
    // The latest attempt that started from the same weights. Finished attempts take precedence.
    std::tuple<bool, std::int64_t, std::string> replaced;
    for (const store::RunRecord& other : runs) {
        if (other.origin.first_attempt == id_of(1)) {
            const std::int64_t own = other.origin.attempt;
            attempt = std::max(attempt, own);
            if (store::may_share_weights(run, other)) {
                replaced = std::max(replaced, {other.status == store::Status::finished, own, other.id});
            }
        }
    }
    do {
        run.id = id_of(++attempt);
        opened.lock = workspace.run(run.id).try_lock();
    } while (!opened.lock || workspace.run(run.id).exists());
    run.origin.first_attempt = id_of(1);
    run.origin.attempt = attempt;
    if (const auto& [finished, number, id] = replaced; !id.empty()) {
        opened.notes.push_back(fmt::format(
            "{} takes the place of {}, which has the same method, settings and seed and stays in the workspace. To "
            "compare the two, give this one another method, parameters or seed.",
            finished ? "Once it has finished, it" : "It", id));
    }
}

/// The recorder of a program that was just killed may still be writing its last snapshot.
store::FileLock wait_for_lock(const store::RunFolder& folder) {
    for (int tries = 0; tries < 300; ++tries) {
        if (auto lock = folder.try_lock()) {
            return lock;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    throw InputError("the run {} cannot be resumed, as another program is still recording it",
                     folder.path().filename().string());
}

} // namespace

OpenedRun open_run(const store::Workspace& workspace, const Start& start) {
    check_rows(start);
    const Runs runs = workspace.read_runs();
    const auto studies = workspace.read_studies();
    auto [placed, known] =
        place_rows(workspace, start, candidates_for(start, runs, studies), tokenizer_for(workspace, start, runs));
    OpenedRun opened{.record = new_record(start, placed.task, runs),
                     .handed_position = std::move(placed.handed_position)};
    RetentionChoice choice = choose_retention(workspace, start, opened.record, runs, studies);
    opened.record.configuration.task.retention = std::move(choice.tasks);
    opened.record.configuration.task.probes = std::move(choice.probes);
    opened.probe_pooling = choice.probe_pooling;
    opened.probe_length = choice.probe_length;
    opened.notes = std::move(choice.notes);
    if (start.resume_step > 0) {
        opened.resumed = known->id;
        const store::RunFolder folder = workspace.run(known->id);
        if (!fs::exists(folder.snapshot_path(0))) {
            throw InputError("the run {} cannot be resumed, as it has no snapshot of step 0", known->id);
        }
        opened.lock = wait_for_lock(folder);
        const store::RunRecord earlier = folder.read(opened.lock);
        // All of a run's snapshots must use the same rows.
        opened.record.configuration.task = earlier.configuration.task;
        opened.record.configuration.model = earlier.configuration.model;
        opened.record.provenance["model_revision"] = earlier.noted("model_revision");
        opened.record.configuration.stored_layers = earlier.configuration.stored_layers;
        opened.record.pretrained_diversity = earlier.pretrained_diversity;
        opened.record.evaluated = earlier.evaluated;
        std::erase_if(opened.record.evaluated, [](const auto& value) { return value.first.step != 0; });
        if (earlier.status != store::Status::finished && has_settings(earlier, start)) {
            opened.record.id = earlier.id;
            opened.record.origin = earlier.origin;
            opened.record.provenance = earlier.provenance;
            opened.record.notes = earlier.notes;
        } else {
            opened.record.notes.push_back(
                fmt::format("Up to step {}, it is a copy of the run {}.", start.resume_step, earlier.id));
        }
    }
    if (opened.record.id.empty()) {
        take_new_id(workspace, runs, opened);
    }
    StudyMatch match = match_studies(opened.record, runs, studies);
    opened.studies = std::move(match.studies);
    if (!match.why_apart.empty()) {
        opened.notes.push_back(match.why_apart);
    }
    return opened;
}

} // namespace eigenscope::record
