#pragma once

#include "core/base/stopwatch.hpp"
#include "core/run/training/best_step.hpp"
#include "core/run/training/rolling_window.hpp"
#include "core/spec/storage.hpp"

namespace eigenscope::run {

/// Trains to the last step, taking the intermediate snapshots and checkpoints. On a GPU it reads each update's results
/// a few updates late, and catches up before it evaluates the model, so that the events stay in order.
class TrainingLoop {
public:
    TrainingLoop(RunContext& context, train::Trainer& trainer, Recorder& recorder, BestStep& best, RollingWindow window,
                 const TokenisedRows& training);

    void run();

private:
    void run_until_cancelled();
    /// Runs any evaluation, held-out check, retention check or snapshot that is due at the trainer's step.
    void look_at_model();
    void update();
    /// Records the oldest updates, until at most `left_unread` are unread.
    void read_updates(int left_unread = 0);
    void look_at_gradients();
    void save();

    RunContext& context_;
    train::Trainer& trainer_;
    Recorder& recorder_;
    BestStep& best_;
    RollingWindow window_;
    int first_step_;
    int saved_step_;
    std::vector<int> snapshot_steps_;
    spec::Evaluations evaluations_;
    int evaluated_step_ = 0;
    /// The steps at which each retention task is still to be scored.
    std::multimap<int, std::string> retention_checks_;
    std::vector<store::GradientsEvent> looks_;
    double guessing_loss_;
    Stopwatch since_saved_;
    double update_seconds_ = 0;
    double snapshot_seconds_ = 0;
    double seconds_left_ = store::undefined;
};

} // namespace eigenscope::run
