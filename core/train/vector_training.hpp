#pragma once

#include "core/base/progress.hpp"
#include "core/model/weights.hpp"
#include "core/train/batches.hpp"

#include <functional>

// Training on a frozen encoder's vectors, with the trainer's batches, optimiser and schedule.
namespace eigenscope::train {

/// Trains those of `weights` that are marked as trained. `logits_of` gives the logits of a batch's rows.
void train_on_vectors(const model::Weights& weights, const std::function<at::Tensor(const MicroBatch&)>& logits_of,
                      const TrainingData& data, const model::Compute& compute, const Progress& progress);

struct LinearValues {
    /// Classes × d.
    at::Tensor matrix;
    /// Undefined if the layer has no bias.
    at::Tensor bias;
};

/// Trains one linear layer from `start` on `vectors` (rows × d), at the head's learning rate and without dropout.
LinearValues train_linear(const LinearValues& start, const at::Tensor& vectors, const TrainingData& data,
                          const model::Compute& compute, const Progress& progress);

} // namespace eigenscope::train
