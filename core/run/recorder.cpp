#include "core/run/recorder.hpp"

#include "core/analysis/scores.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace eigenscope::run {
namespace {

store::SnapshotEvent describe(const store::SplitSnapshot& snapshot, const store::Split& split) {
    const auto top_layer = [&](const std::vector<store::LayerSpectrum>& spectra) {
        return diversity_of(snapshot.probe.size(), spectra.back().gram, spectra.back().mean_norm);
    };
    store::SnapshotEvent event{.diversity = {top_layer(snapshot.cls_spectra), top_layer(snapshot.mean_spectra)}};
    if (const auto& predictions = snapshot.set.prediction; !predictions.empty()) {
        event.scored_rows = predictions.size();
        event.scores = scores_of(snapshot.set.label, predictions, split);
        event.single_class = std::ranges::min(predictions) == std::ranges::max(predictions);
    }
    return event;
}

} // namespace

Recorder::Recorder(RunContext& context, const train::LoadedModel& pretrained, const TokenisedRows& training,
                   const std::optional<store::CheckpointMark>& mark)
    : context_(context), training_(training), events_(context.folder.events_path(), mark ? mark->event_bytes : 0),
      snapshot_step_(mark ? mark->snapshot_step : 0) {
    for (const int step : context.folder.snapshot_steps()) {
        if (step > snapshot_step_) {
            std::filesystem::remove(context.folder.snapshot_path(step));
        }
    }
    const auto& task = context.configuration.task;
    for (const auto& [name, split] : task.splits) {
        rows_[name] = context.tokenise(split.rows, split.label_names);
        pretrained_[name] = pretrained_split(pretrained, name);
    }
    const auto events = write_snapshot(pretrained_, 0);
    for (const auto& event : events) {
        context.record.pretrained_diversity[event.split] = event.diversity;
        if (!mark) {
            events_.append(event);
        }
    }
    if (context.record.total_steps == 0) {
        record_results(events);
    }
}

store::SplitSnapshot Recorder::pretrained_split(const train::LoadedModel& model, const std::string& name) const {
    const auto& configuration = context_.configuration;
    const auto& split = configuration.task.splits.at(name);
    const bool has_own_head = configuration.task.keeps_head && !configuration.imported;
    const auto path = context_.cache_path("pretrained", fmt::format("{} {} {} {}", split.rows.file, split.probe_rows,
                                                                    has_own_head, fmt::join(split.label_names, "\t")));
    store::SplitSnapshot snapshot;
    if (!read_cached(path, [&] { snapshot = store::read_snapshot(path, "rows", store::SnapshotParts::all); })) {
        snapshot = encode_split(model, configuration.model.layers, split, rows_.at(name), Coverage::all_rows, nullptr,
                                context_.pulse.progress());
        if (!has_own_head) {
            snapshot.set.logits = {};
        }
        store::write_snapshot(path, 0, {{"rows", snapshot}});
    }
    return snapshot;
}

std::vector<store::SnapshotEvent> Recorder::write_snapshot(store::Snapshot snapshot, int step) const {
    const auto& configuration = context_.configuration;
    const bool keeps_vectors = spec::flag_of(configuration.storage, "vectors");
    std::vector<store::SnapshotEvent> events;
    for (auto& [name, encoded] : snapshot) {
        const auto& split = configuration.task.splits.at(name);
        encoded.set.logit_names = configuration.task.outputs;
        encoded.set.prediction = predictions_of(encoded.set.logits, split);
        std::erase_if(encoded.layers, [&](const auto& layer) {
            return !keeps_vectors || std::ranges::count(configuration.stored_layers, layer.first) == 0;
        });
        if (!keeps_vectors) {
            encoded.set.cls = encoded.set.mean = {};
        }
        auto& event = events.emplace_back(describe(encoded, split));
        event.step = step;
        event.split = name;
    }
    store::write_snapshot(context_.folder.snapshot_path(step), step, snapshot);
    return events;
}

void Recorder::snapshot(const train::LoadedModel& model, int step) {
    const bool is_last = step == context_.record.total_steps;
    const auto& configuration = context_.configuration;
    store::Snapshot snapshot;
    for (const auto& [name, split] : configuration.task.splits) {
        snapshot[name] = encode_split(model, configuration.model.layers, split, rows_.at(name),
                                      is_last ? Coverage::all_rows : Coverage::probe_rows, &pretrained_.at(name),
                                      context_.pulse.progress());
    }
    // The last thing that can be cancelled, so that a step's events are written together or not at all.
    record_memorisation(model, step);
    const auto events = write_snapshot(std::move(snapshot), step);
    for (const auto& event : events) {
        events_.append(event);
        if (event.split == "eval") {
            context_.pulse.set_single_class(event.single_class);
        }
    }
    snapshot_step_ = step;
    if (is_last) {
        record_results(events);
    }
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
         probe_positions(flipped.size(), spec::integer_of(context_.configuration.storage, "probe_rows"))) {
        tokens.push_back(training_.tokens[flipped[pick]]);
        false_labels.push_back(training_.labels[flipped[pick]]);
    }
    if (!tokens.empty()) {
        const auto predictions =
            analysis::predicted_classes(model.encode(tokens, {}, context_.pulse.progress()).logits);
        events_.append(
            store::MemorisationEvent{step, tokens.size(), analysis::score(false_labels, predictions).accuracy});
    }
}

void Recorder::record_results(const std::vector<store::SnapshotEvent>& events) {
    auto& record = context_.record;
    const auto& task = context_.configuration.task;
    for (const auto& event : events) {
        record.diversity[event.split] = event.diversity;
        if (!event.scores.empty()) {
            record.scores[event.split] = event.scores;
            record.majority_scores[event.split] =
                majority_scores_of(rows_.at(event.split).labels, task.splits.at(event.split));
        }
    }
    record.failed = record.fails_by(task.metric);
    record.failed_on = record.scores.empty() ? "" : record.judged_split();

    events_.sync();
    record.training_seconds = 0;
    record.training_tokens = 0;
    for (const auto& step : store::read_history(context_.folder.events_path()).steps) {
        record.training_seconds += step.seconds;
        record.training_tokens += step.tokens;
    }
}

store::CheckpointMark Recorder::mark(int step) {
    return {step, events_.sync(), snapshot_step_};
}

} // namespace eigenscope::run
