#pragma once

#include "core/run/recorder.hpp"
#include "core/spec/training.hpp"
#include "core/train/trainer.hpp"

// Early stopping, and keeping the best step. Only the held-out rows are looked at.
namespace eigenscope::run {

/// Tracks the held-out score. All of its state is in the run's events, so it is restored when the run resumes.
class BestStep {
public:
    /// Does nothing for a run that keeps its last step.
    BestStep(const RunContext& context, train::Trainer& trainer, Recorder& recorder);

    bool is_due() const;
    /// Scores the trainer's step if a check is due, and has the trainer mark its weights if they are the best so far.
    void check(const Progress& progress, const store::Snapshot& encoded = {});
    bool has_lost_patience() const;
    /// Whether the trainer holds the weights of a check whose outputs were finite.
    bool has_best() const;

private:
    const store::TaskSettings& task_;
    train::Trainer& trainer_;
    Recorder& recorder_;
    std::optional<spec::Checks> schedule_;
    std::vector<store::EvaluationEvent> checks_;
};

/// Called after training. If the run keeps its best step, this makes that step the last one in the record.
void end_at_best_step(RunContext& context);

} // namespace eigenscope::run
