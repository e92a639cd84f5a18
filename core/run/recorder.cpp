#include "core/run/recorder.hpp"

#include "core/analysis/stats/scores.hpp"
#include "core/base/log.hpp"
#include "core/snapshot/outcome.hpp"
#include "core/snapshot/spectra.hpp"
#include "core/spec/splits.hpp"
#include "core/spec/storage.hpp"
#include "core/spec/training.hpp"
#include "core/store/cached.hpp"
#include "core/train/device_gram.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace eigenscope::run {
namespace {

/// The part of the cache key that distinguishes pre-trained snapshots of the same rows. It is empty by default, to
/// match the names of files that are already cached.
std::string reading_of(const store::RunConfiguration& configuration, bool has_own_head) {
    const bool is_default_kind = spec::task_position(configuration.task.kind) == 0;
    const bool reads_mean = has_own_head && configuration.head_pooling != "cls";
    // A kept head is rescaled to the training labels' units.
    const bool is_rescaled = has_own_head && spec::TrainingSettings(configuration.training).standardise;
    return (is_default_kind ? "" : '\n' + configuration.task.kind) + (reads_mean ? "\nmean" : "") +
           (is_rescaled ? '\n' + configuration.task.train.hash : "") + embedding_key(configuration.task);
}

/// Small matrices take longer to send to a GPU, one at a time, than the CPU takes to multiply them in parallel.
FormGram gram_for(const train::LoadedModel& model, const store::RunConfiguration& configuration) {
    constexpr int fewest_rows = 1024;
    const bool pays = spec::integer_of(configuration.storage, "probe_rows") >= fewest_rows;
    return pays && model.runtime().device == "cuda" ? train::gram_on("cuda") : nullptr;
}

/// Returns an empty matrix unless the snapshot has every one of the rows at `positions`.
Matrix logits_at(const std::vector<std::size_t>& positions, const store::SplitSnapshot& snapshot) {
    Matrix logits(positions.size(), snapshot.set.logits.columns);
    for (std::size_t row = 0; row < positions.size() && !logits.empty(); ++row) {
        const auto found = std::ranges::equal_range(snapshot.index, static_cast<std::int64_t>(positions[row]));
        if (found.empty()) {
            return {};
        }
        std::ranges::copy(snapshot.set.logits.row(found.begin() - snapshot.index.begin()), logits.row(row).begin());
    }
    return logits;
}

/// No loss follows the last update, so only the outputs can show that it diverged.
void check_outputs(const store::EmbeddingSet& set, const spec::SplitName& split, int step) {
    const auto is_finite = [](float value) { return std::isfinite(value); };
    for (std::size_t row = 0; row < set.cls.rows; ++row) {
        // A search has scores even then, so the vectors are checked too.
        if ((!set.logits.empty() && !std::ranges::all_of(set.logits.row(row), is_finite)) ||
            !std::ranges::all_of(set.cls.row(row), is_finite)) {
            throw std::runtime_error(fmt::format("after update {}, the output is not finite on row {} of the split {} "
                                                 "(counted from 1), so it cannot be scored; try a lower learning_rate",
                                                 step, set.row[row] + 1, split));
        }
    }
}

} // namespace

Recorder::Recorder(RunContext& context, const train::LoadedModel& pretrained, const TokenisedRows& training,
                   const std::optional<store::CheckpointMark>& mark)
    : context_(context), training_(training), form_gram_(gram_for(pretrained, context.configuration)),
      writer_(context.folder, context.configuration, form_gram_),
      events_(context.folder.events_path(), mark ? mark->event_bytes : 0),
      snapshot_step_(mark ? mark->snapshot_step : 0) {
    for (const int step : context.folder.snapshot_steps()) {
        if (step > snapshot_step_) {
            std::filesystem::remove(context.folder.snapshot_path(step));
        }
    }
    const auto& task = context.configuration.task;
    tokenise_splits();
    SplitEmbedder embedder(context, pretrained);
    for (const auto& [name, split] : task.splits) {
        pretrained_[name] = pretrained_split(pretrained, embedder, name);
    }
    writer_.write(0, pretrained_, &pretrained_, context.heartbeat.progress());
    for (const auto& [name, encoded] : pretrained_) {
        const auto event = snapshot::event_of(encoded, task, name, 0);
        context.record.pretrained_diversity[name] = event.diversity;
        if (!mark) {
            events_.append(event);
        }
    }
}

Recorder::~Recorder() {
    try {
        wait_for_writing();
    } catch (const std::exception& error) {
        log_line(error.what());
    }
}

void Recorder::tokenise_splits() {
    for (const auto& [name, split] : context_.configuration.task.splits) {
        rows_[name] = context_.tokenise(split.rows, split.label_names);
    }
}

store::SplitSnapshot Recorder::encoded_split(const train::LoadedModel& model, SplitEmbedder& embedder,
                                             const std::string& name, Coverage coverage) const {
    const auto& task = context_.configuration.task;
    const auto& split = task.splits.at(name);
    const auto& rows = rows_.at(name);
    const auto progress = snapshot::naming_split(context_.heartbeat.progress(), name);
    auto encoded = encode_split(model, context_.configuration.model.layers, split, rows, coverage, progress);
    if (task.outputs.empty()) {
        // A compared model may have a head for another task.
        encoded.set.logits = {};
    }
    if (task.embedding) {
        snapshot::add_pairs(encoded, task, split, rows, embedder.of(split, rows, progress, &encoded), coverage,
                            progress);
    }
    return encoded;
}

store::SplitSnapshot Recorder::pretrained_split(const train::LoadedModel& model, SplitEmbedder& embedder,
                                                const std::string& name) const {
    const auto& configuration = context_.configuration;
    const auto& split = configuration.task.splits.at(name);
    const bool has_own_head = configuration.task.keeps_head && !configuration.imported;
    const auto path = context_.cache_path(
        "pretrained",
        fmt::format("measured {} {} {} {}{}{}", split.rows.file + split.documents.file, split.probe_rows, has_own_head,
                    fmt::join(split.label_names, "\t"), rows_.at(name).padded_length > 0 ? "\npadded" : "",
                    reading_of(configuration, has_own_head)));
    store::SplitSnapshot snapshot;
    if (!store::read_cached(path, [&] { snapshot = store::read_snapshot(path, "rows", store::SnapshotParts::all); })) {
        const auto progress = snapshot::naming_split(context_.heartbeat.progress(), name);
        snapshot = encoded_split(model, embedder, name, Coverage::all_rows);
        snapshot::measure_spectra(snapshot, &snapshot, progress, form_gram_);
        if (!has_own_head && !configuration.task.embedding) {
            snapshot.set.logits = {};
        }
        store::write_snapshot(path, 0, {{"rows", snapshot}});
    } else if (configuration.task.embedding) {
        snapshot::measure_pairs(snapshot, split, rows_.at(name));
    }
    return snapshot;
}

store::Snapshot Recorder::encode_splits(const train::LoadedModel& model, Coverage coverage) const {
    SplitEmbedder embedder(context_, model);
    store::Snapshot snapshot;
    for (const auto& [name, split] : context_.configuration.task.splits) {
        snapshot[name] = encoded_split(model, embedder, name, coverage);
    }
    return snapshot;
}

void Recorder::append_events_of(const store::Snapshot& snapshot, int step) {
    for (const auto& [name, encoded] : snapshot) {
        const auto event = snapshot::event_of(encoded, context_.configuration.task, name, step);
        if (name == spec::eval_split) {
            context_.heartbeat.set_single_class(event.single_class);
        }
        events_.append(event);
    }
}

void Recorder::wait_for_writing() {
    if (writing_.valid()) {
        append_events_of(writing_.get(), snapshot_step_);
    }
    for (const auto& event : std::exchange(waiting_, {})) {
        events_.append(event);
    }
}

void Recorder::append(const store::Event& event) {
    waiting_.push_back(event);
    if (!writing_.valid() || writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
        wait_for_writing();
    }
}

void Recorder::take_snapshot(const train::LoadedModel& model, int step, store::Snapshot encoded) {
    // This is the last call that can be cancelled, so that a checkpoint has all of a step's events or none.
    record_memorisation(model, step);
    wait_for_writing();
    writing_ = std::async(std::launch::async, [this, step, own = std::move(encoded)]() mutable {
        writer_.write(step, own, &pretrained_, {});
        return std::move(own);
    });
    snapshot_step_ = step;
}

store::EvaluationEvent Recorder::evaluation(const train::LoadedModel& model, int step, const spec::SplitName& split,
                                            std::size_t rows, const Progress& progress,
                                            const store::Snapshot& encoded) const {
    const auto& all = rows_.at(split);
    const auto positions = spec::probe_positions(all.rows.size(), rows);
    const auto labels = all.labels.at(positions);
    auto logits = encoded.contains(split) ? logits_at(positions, encoded.at(split)) : Matrix();
    if (const auto& task = context_.configuration.task; logits.empty() && task.embedding) {
        SplitEmbedder embedder(context_, model);
        const auto& own = task.splits.at(split);
        logits = snapshot::compare_texts(task, own, all, positions, embedder.of(own, all, progress), progress);
    } else if (logits.empty()) {
        std::vector<spec::Tokens> tokens(positions.size());
        std::ranges::transform(positions, tokens.begin(), [&](std::size_t position) { return all.tokens[position]; });
        logits = model.logits(tokens, progress);
    }
    const store::Scorer scorer(context_.configuration.task, split);
    return {step, positions.size(), scorer.scores(labels, logits), scorer.loss(labels, logits)};
}

void Recorder::record_memorisation(const train::LoadedModel& model, int step) {
    std::vector<std::size_t> flipped;
    for (std::size_t position = 0; position < training_.rows.size(); ++position) {
        if (training_.rows[position].true_label) {
            flipped.push_back(position);
        }
    }
    std::vector<spec::Tokens> tokens;
    std::vector<int> false_labels;
    for (const auto pick :
         spec::probe_positions(flipped.size(), spec::integer_of(context_.configuration.storage, "probe_rows"))) {
        tokens.push_back(training_.tokens[flipped[pick]]);
        false_labels.push_back(training_.labels.classes[flipped[pick]]);
    }
    if (!tokens.empty()) {
        const auto predictions = analysis::predicted_classes(model.logits(tokens, context_.heartbeat.progress()));
        append(store::MemorisationEvent{step, tokens.size(), analysis::score(false_labels, predictions).accuracy});
    }
}

store::Snapshot Recorder::finish(const train::LoadedModel& model) {
    auto& record = context_.record;
    auto last = record.total_steps > 0 ? encode_splits(model, Coverage::all_rows) : pretrained_;
    wait_for_writing();
    if (record.total_steps > 0) {
        record_memorisation(model, record.total_steps);
        writer_.write(record.total_steps, last, &pretrained_, context_.heartbeat.progress());
        append_events_of(last, record.total_steps);
    }
    for (const auto& [name, encoded] : last) {
        check_outputs(encoded.set, name, record.total_steps);
    }
    const auto longest = static_cast<std::size_t>(spec::integer_of(context_.configuration.training, "max_length"));
    const auto note_truncation = [&](const spec::SplitName& name, const TokenisedRows& rows) {
        if (!rows.tokens.empty()) {
            const auto full =
                std::ranges::count_if(rows.tokens, [&](const auto& row) { return row.ids.size() >= longest; });
            record.truncated[name] = static_cast<double>(full) / static_cast<double>(rows.tokens.size());
        }
    };
    note_truncation(spec::train_split, training_);
    for (const auto& [name, rows] : rows_) {
        note_truncation(name, rows);
    }
    events_.sync();
    snapshot::record_outcome(record, context_.workspace, last);
    return last;
}

store::CheckpointMark Recorder::mark(int step) {
    wait_for_writing();
    return {step, events_.sync(), snapshot_step_, context_.record.id};
}

} // namespace eigenscope::run
