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
    /// Undefined for none.
    at::Tensor bias;
};

/// One linear layer, trained from `start` at the head's rate on the data's rows × d `vectors`, without dropout.
LinearValues train_linear(const LinearValues& start, const at::Tensor& vectors, const TrainingData& data,
                          const model::Compute& compute, const Progress& progress);

} // namespace eigenscope::train
