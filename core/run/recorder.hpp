#pragma once

#include "core/run/run_context.hpp"
#include "core/run/text_embedding.hpp"
#include "core/snapshot/writer.hpp"
#include "core/store/checkpoint.hpp"
#include "core/store/events.hpp"

#include <future>

namespace eigenscope::run {

/// Writes a run's events and snapshots, and at the end puts its results into its record.
class Recorder {
public:
    /// Takes step 0 from the pre-trained model or the workspace's cache. With a `mark`, events and snapshots are
    /// truncated to that mark; without one, they start afresh. `training` must outlive this object.
    Recorder(RunContext& context, const train::LoadedModel& pretrained, const TokenisedRows& training,
             const std::optional<store::CheckpointMark>& mark);
    /// Finishes any pending writes, and only logs a failure.
    ~Recorder();
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;

    /// Tokenises every split with the context's current tokeniser.
    void tokenise_splits();
    /// Also rethrows any error from writing the latest snapshot.
    void append(const store::Event& event);
    store::Snapshot encode_splits(const train::LoadedModel& model, Coverage coverage) const;
    /// Takes a snapshot of the encoded probe rows, at a step before the last. Another thread measures and writes it. At
    /// most one snapshot is in progress, so that slow writing delays training instead of filling memory.
    void take_snapshot(const train::LoadedModel& model, int step, store::Snapshot encoded);
    /// Scores up to `rows` rows of a split. The model is not run if `encoded`, which must be of this step, has them
    /// all.
    store::EvaluationEvent evaluation(const train::LoadedModel& model, int step, const spec::SplitName& split,
                                      std::size_t rows, const Progress& progress, const store::Snapshot& encoded) const;
    /// Takes the last snapshot, on all rows, and puts the finished model's scores into the record.
    store::Snapshot finish(const train::LoadedModel& model);
    /// The snapshot of step 0.
    const store::Snapshot& pretrained() const { return pretrained_; }
    int snapshot_step() const { return snapshot_step_; }
    /// Makes the events and snapshots durable, for a checkpoint at `step`.
    store::CheckpointMark mark(int step);

private:
    store::SplitSnapshot encoded_split(const train::LoadedModel& model, SplitEmbedder& embedder,
                                       const std::string& name, Coverage coverage) const;
    store::SplitSnapshot pretrained_split(const train::LoadedModel& model, SplitEmbedder& embedder,
                                          const std::string& name) const;
    void append_events_of(const store::Snapshot& snapshot, int step);
    void wait_for_writing();
    void record_memorisation(const train::LoadedModel& model, int step);

    RunContext& context_;
    const TokenisedRows& training_;
    /// Computes Gram matrices on the GPU. Empty if the CPU computes them.
    FormGram form_gram_;
    snapshot::Writer writer_;
    store::EventWriter events_;
    std::map<std::string, TokenisedRows> rows_;
    store::Snapshot pretrained_;
    int snapshot_step_ = 0;
    /// Events that came while a snapshot was being written. They are logged after that snapshot's events, so that the
    /// order is always the same.
    std::vector<store::Event> waiting_;
    std::future<store::Snapshot> writing_;
};

} // namespace eigenscope::run
