#pragma once

#include "core/model/compute.hpp"
#include "core/model/weights.hpp"
#include "core/spec/tensors.hpp"
#include "core/spec/training.hpp"

#include <ATen/core/Tensor.h>

#include <vector>

namespace eigenscope::train {

/// The share of the peak rate in the update that follows `step` others: linearly up from 0, then down to 0, as in
/// `transformers`.
double scheduled_share(const spec::TrainingSettings& settings, int step, int total_steps);

/// Bias-corrected AdamW, which clips the gradient in the same pass over memory.
class Optimiser {
public:
    /// Takes the weights that are marked as trained, and has them collect gradients. They must outlive it.
    Optimiser(const model::Weights& weights, const spec::TrainingSettings& settings, const model::Compute& compute);

    void clear_gradients();
    /// Returns the gradient's Euclidean norm before clipping, and changes nothing unless it and the loss are finite.
    /// Both are float64 tensors on the device, which the host does not wait for. `step` counts from 1, and
    /// `share` is the scheduled one.
    at::Tensor update(int step, double share, const at::Tensor& loss);

    void save(spec::TensorSink& checkpoint) const;
    void load(const spec::TensorSource& checkpoint);

private:
    struct Entry {
        const model::Weight* weight;
        at::Tensor first_moment;
        at::Tensor second_moment;
        double peak_rate;
        double weight_decay;
    };

    /// `entries` are those that have a gradient.
    at::Tensor update_fused(const std::vector<Entry>& entries, int step, double share, const at::Tensor& loss) const;
    at::Tensor update_by_libtorch(const std::vector<Entry>& entries, int step, double share,
                                  const at::Tensor& loss) const;

    std::vector<Entry> entries_;
    std::optional<model::cpu::Instructions> fused_;
    double max_norm_;
};

} // namespace eigenscope::train
