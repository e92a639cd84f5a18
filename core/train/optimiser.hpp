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
class Schedule {
public:
    Schedule(const spec::TrainingSettings& settings, int total_steps);

    double share(double step) const;
    at::Tensor share(const at::Tensor& step) const;

private:
    double total_;
    double warmup_;
    double descent_;
};

/// Bias-corrected AdamW on that schedule, which clips the gradient in the same pass over memory. It counts its steps on
/// the device, so that every update issues the same operators.
class Optimiser {
public:
    /// Takes the weights that are marked as trained, and has them collect gradients. They must outlive it.
    Optimiser(const model::Weights& weights, const spec::TrainingSettings& settings, int total_steps,
              const model::Compute& compute);

    void clear_gradients();
    /// Returns the gradient's Euclidean norm before clipping. It and the loss are float64 tensors on the device, which
    /// the host does not wait for. Unless both are finite, this update and all later ones change nothing.
    at::Tensor update(const at::Tensor& loss);
    /// Goes on as after so many updates, also after one that was not finite.
    void continue_from(int step);
    /// Goes back to where it was when it was made.
    void reset();
    /// All that `update` writes, in lists of one type each.
    std::vector<std::vector<at::Tensor>> written() const;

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

    /// Single float32 values on the device.
    struct Factors {
        /// Counted from 1.
        at::Tensor step;
        at::Tensor rate_share;
        /// What clips the gradient.
        at::Tensor divisor;
    };

    /// `entries` are those that have a gradient.
    at::Tensor update_fused(const std::vector<Entry>& entries, const at::Tensor& loss) const;
    at::Tensor update_on_device(const std::vector<Entry>& entries, const at::Tensor& loss) const;
    void apply_by_kernel(const std::vector<Entry>& entries, const Factors& factors) const;
    void apply_by_libtorch(const std::vector<Entry>& entries, const Factors& factors) const;

    std::vector<Entry> entries_;
    std::optional<model::cpu::Instructions> fused_;
    const model::gpu::Program* gpu_kernels_;
    double max_norm_;
    Schedule schedule_;
    /// Float64: the updates made.
    at::Tensor step_;
    /// Float32: 1 from an update that was not finite on, and else 0.
    at::Tensor halted_;
};

} // namespace eigenscope::train
