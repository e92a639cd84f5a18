#pragma once

#include "core/train/model_state.hpp"
#include "core/train/trainer.hpp"
#include "core/train/update_queue.hpp"

namespace eigenscope::train {

/// What is behind a Trainer. Its parts refer to each other, so it never moves.
struct Trainer::State {
    explicit State(TrainingSetup given);

    /// Makes this finished training the start of `fresh`, which has just started and differs from it in the seed
    /// alone. Every tensor stays where the graphs expect it.
    void start_again_as(const State& fresh);
    /// What brings a loss on standardised labels to the labels' units.
    double loss_unit() const;

    TrainingSetup setup;
    LoadedModel loaded;
    model::Model& model;
    std::optional<Objective>& objective;
    std::optional<Batches> batches;
    /// From the start on. After the finish it is there only if it is to serve the next seed.
    std::optional<UpdateQueue> updates;
    double seconds_ahead = 0;
    /// Set by the finish.
    std::optional<int> final_step;
    /// By name, the weights that can change, as `mark_best` last saw them.
    std::map<std::string, at::Tensor> best;
};

} // namespace eigenscope::train
