#pragma once

#include "core/train/model_state.hpp"
#include "core/train/trainer.hpp"
#include "core/train/update_queue.hpp"

namespace eigenscope::train {

/// The state of a Trainer. Its members refer to each other, so it is never moved.
struct Trainer::State {
    explicit State(TrainingSetup given);

    /// Resets this finished state to match `fresh`, which has just started and differs from it only in the seed. Every
    /// tensor keeps the address that the graphs expect.
    void start_again_as(const State& fresh);
    /// The factor that converts a loss on standardised labels to the labels' units.
    double loss_unit() const;

    TrainingSetup setup;
    LoadedModel loaded;
    model::Model& model;
    std::optional<Objective>& objective;
    std::optional<Batches> batches;
    /// Set by `start`. After `finish`, it remains only if it will be reused for the next seed.
    std::optional<UpdateQueue> updates;
    double seconds_ahead = 0;
    /// Set by `finish`.
    std::optional<int> final_step;
    /// By name, the weights that can change, as `mark_best` last saw them.
    std::map<std::string, at::Tensor> best;
};

} // namespace eigenscope::train
