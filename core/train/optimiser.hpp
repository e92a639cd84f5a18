#pragma once

#include "core/model/weights.hpp"
#include "core/spec/tensors.hpp"
#include "core/spec/training.hpp"

#include <ATen/core/Tensor.h>

#include <vector>

namespace eigenscope::train {

/// The rate of the update that follows `step` others: linearly up from 0, then down to 0, as in `transformers`.
double scheduled_rate(const spec::TrainingSettings& settings, int step, int total_steps);

/// Bias-corrected AdamW, which clips the gradient in the same pass over memory.
class Optimiser {
public:
    /// Takes the weights that are marked as trained, and has them collect gradients. They must outlive it.
    Optimiser(const model::Weights& weights, const spec::TrainingSettings& settings);

    void clear_gradients();
    /// The global Euclidean norm, as a tensor on the device.
    at::Tensor gradient_norm() const;
    /// `step` counts from 1.
    void update(int step, double rate, double gradient_norm);

    void save(spec::TensorSink& checkpoint) const;
    void load(const spec::TensorSource& checkpoint);

private:
    struct Entry {
        const model::Weight* weight;
        at::Tensor first_moment;
        at::Tensor second_moment;
    };

    std::vector<Entry> entries_;
    double weight_decay_;
    double max_norm_;
};

} // namespace eigenscope::train
