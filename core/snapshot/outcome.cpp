#include "core/snapshot/outcome.hpp"

#include "core/snapshot/spectra.hpp"
#include "core/store/scoring.hpp"

#include <algorithm>

namespace eigenscope::snapshot {

namespace {

store::Scores pretrained_scores(const store::History& history, const spec::SplitName& split) {
    const auto first = std::ranges::find(history.snapshots, split, &store::SnapshotEvent::split);
    return first != history.snapshots.end() && first->step == 0 ? first->scores : store::Scores();
}

} // namespace

store::SnapshotEvent event_of(const store::SplitSnapshot& snapshot, const store::TaskSettings& task,
                              const spec::SplitName& split, int step) {
    const auto top_layer = [&](const std::vector<store::LayerSpectrum>& spectra) {
        return diversity_of(snapshot.probe.size(), spectra.back().gram, spectra.back().mean_norm);
    };
    store::SnapshotEvent event{.step = step,
                               .split = split,
                               .diversity = {top_layer(snapshot.cls_spectra), top_layer(snapshot.mean_spectra)},
                               .pairs = snapshot.geometry};
    if (const auto& set = snapshot.set;
        set.is_scored() && (!set.target.empty() || std::ranges::max(set.label) >= 0 || task.embedding)) {
        const store::Scorer scorer(task, split);
        event.scored_rows = set.logits.rows;
        event.scores = scorer.scores(set.labels(), set.predictions());
        event.loss = scorer.loss(set.labels(), set.logits);
        event.single_class =
            !set.prediction.empty() && std::ranges::min(set.prediction) == std::ranges::max(set.prediction);
    }
    return event;
}

void record_outcome(store::RunRecord& record, const store::Workspace& workspace, const store::Snapshot& last) {
    const auto& task = record.configuration.task;
    const store::History history = store::read_history(workspace.run(record.id).events_path());
    for (const auto& [name, split] : last) {
        const auto event = event_of(split, task, name, record.total_steps);
        record.diversity[name] = event.diversity;
        if (!event.scores.empty()) {
            record.scores[name] = event.scores;
            record.majority_scores[name] =
                task.embedding ? pretrained_scores(history, name)
                               : store::Scorer(task, name).trivial_scores(workspace, task, split.set.labels());
        }
    }
    record.failed = record.fails_by(task.metric, task.failure_threshold);
    record.failed_on = record.scores.empty() ? "" : record.judged_split();
    record.training_seconds = 0;
    record.training_tokens = 0;
    for (const auto& step : history.steps) {
        record.training_seconds += step.seconds;
        record.training_tokens += step.tokens;
    }
}

} // namespace eigenscope::snapshot
