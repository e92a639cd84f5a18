#pragma once

#include "core/model/compute.hpp"
#include "core/model/weights.hpp"
#include "core/spec/tensors.hpp"
#include "core/spec/training.hpp"

#include <ATen/core/Tensor.h>

#include <vector>

namespace eigenscope::train {

/// The learning rate after `step` updates, as a share of the peak rate. It rises linearly from 0 and then falls
/// linearly to 0, as in `transformers`.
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

/// Bias-corrected AdamW with a linear schedule. It clips the gradient in the same pass over memory. It counts its steps
/// on the device, so that every update issues the same operators.
class Optimiser {
public:
    /// Takes the weights that are marked as trained, and has them collect gradients. They must outlive the optimiser.
    Optimiser(const model::Weights& weights, const spec::TrainingSettings& settings, int total_steps,
              const model::Compute& compute);

    void clear_gradients();
    /// Returns the gradient's Euclidean norm before clipping. The norm and the loss are float64 tensors on the device,
    /// which the host does not wait for. Unless both are finite, this update and all later ones change nothing.
    at::Tensor update(const at::Tensor& loss);
    /// Sets the number of updates made, and lifts the halt that follows a non-finite update.
    void continue_from(int step);
    /// Restores the optimiser's initial state.
    void reset();
    /// Every tensor that `update` writes, grouped into lists that each have one dtype.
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

    /// Float32 scalars on the device.
    struct StepScalars {
        /// The number of this update, counted from 1.
        at::Tensor step;
        at::Tensor rate_share;
        /// The gradient is divided by this to clip it.
        at::Tensor divisor;
    };

    /// `entries` holds only the weights that have a gradient.
    at::Tensor update_fused(const std::vector<Entry>& entries, const at::Tensor& loss) const;
    at::Tensor update_on_device(const std::vector<Entry>& entries, const at::Tensor& loss) const;
    void apply_by_kernel(const std::vector<Entry>& entries, const StepScalars& factors) const;
    void apply_by_libtorch(const std::vector<Entry>& entries, const StepScalars& factors) const;

    std::vector<Entry> entries_;
    std::optional<model::cpu::Instructions> fused_;
    const model::gpu::Program* gpu_kernels_;
    double max_norm_;
    Schedule schedule_;
    /// Number of updates made, as a float64 scalar.
    at::Tensor step_;
    /// A float32 scalar that is 0 until an update is not finite, and 1 from then on.
    at::Tensor halted_;
};

} // namespace eigenscope::train
