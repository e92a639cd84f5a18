#pragma once

#include "core/base/stopwatch.hpp"
#include "core/train/objective.hpp"
#include "core/train/update_graphs.hpp"

#include <c10/core/Event.h>

#include <deque>
#include <optional>

namespace eigenscope::train {

/// Queues a run's updates on the device, and later reads their results.
class UpdateQueue {
public:
    /// All arguments must outlive the queue.
    UpdateQueue(const TrainingSetup& setup, const model::Model& model, const Objective& objective, Batches& batches);

    /// Number of updates queued so far, and number of those that are not yet read.
    int step() const { return step_; }
    int unread() const { return static_cast<int>(unread_.size()); }
    /// These implement Trainer's `queue_update` and `read_update`.
    void push();
    Update pop();

    /// The batch that follows `step` updates, without filler.
    std::vector<MicroBatch> parts_after(int step) { return upload(step, std::nullopt, model_.compute()); }
    void clear_gradients() { optimiser_.clear_gradients(); }

    bool has_graphs() const { return graphs_.is_on(); }
    /// Goes back to step 0, but keeps the captured graphs.
    void reset();

    void save(spec::TensorSink& checkpoint) const;
    void load(const spec::TensorSource& checkpoint, int step);

private:
    struct PendingUpdate {
        Update update;
        /// Host tensors, which are filled only once the event `copied` has completed.
        UpdateOutputs readings;
        std::optional<c10::Event> copied;
        double queued_at;
    };

    std::vector<spec::Tokens> texts_at(std::span<const std::int64_t> positions) const;
    std::vector<MicroBatch> upload(int step, const std::optional<model::BatchSize>& size,
                                   const model::Compute& compute);
    /// Both throw BatchTooLarge before they have changed anything.
    UpdateOutputs start_update(Update& update);
    UpdateOutputs apply(const std::vector<MicroBatch>& parts);
    /// A CPU that runs out of memory kills the process, so a large batch of pairs is split before that can happen.
    bool is_too_large_for_host();
    /// Halves the number of rows in a part, and returns a note for the user.
    std::string halve_parts();

    const TrainingSetup& setup_;
    const model::Model& model_;
    const Objective& objective_;
    Batches& batches_;
    Schedule schedule_;
    Optimiser optimiser_;
    UpdateGraphs graphs_;
    std::optional<model::SentenceModules> modules_;
    std::int64_t longest_text_ = 0;
    /// Number of rows in memory at once, or 0 for a whole batch.
    int part_rows_;
    int step_ = 0;
    std::deque<PendingUpdate> unread_;
    Stopwatch clock_;
    double read_at_ = 0;
};

} // namespace eigenscope::train
