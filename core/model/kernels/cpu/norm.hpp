#pragma once

#include "core/model/kernels/cpu/array.hpp"
#include "core/model/kernels/cpu/instructions.hpp"
#include "core/model/kernels/cpu/mask.hpp"

namespace eigenscope::model::cpu {

/// LayerNorm(residual + dropout(product + bias)), and its derivatives. Arrays are rows × width.
struct AddAndNorm {
    Instructions instructions;
    std::int64_t rows;
    std::int64_t width;
    Mask mask;
    const float* gain;
    /// What `forward` leaves for `backward`, unless they are null: each row before the gain and the shift, and one
    /// over its deviation.
    float* normalised;
    float* inverse_deviations;

    struct Inputs {
        const float* residual;
        Array product;
        const float* bias;
        const float* shift;
        float epsilon;
    };

    struct Gradients {
        float* residual;
        Array product;
        /// groups × 3 × width, starting at zero: the bias's, the gain's and the shift's.
        float* sums;
    };

    void forward(const Inputs& inputs, float* output) const;
    void backward(const float* gradient, const Gradients& gradients) const;
};

/// A layer norm or an RMS norm alone, as it starts a branch, and its derivatives. Arrays are rows × width.
struct Norm {
    Instructions instructions;
    std::int64_t rows;
    std::int64_t width;
    Array input;
    const float* gain;
    /// Whether each row loses its mean.
    bool centres;
    /// rows × 2, which `forward` leaves for `backward`: that mean, and one over the deviation from it.
    float* moments;

    /// `shift` may be null.
    void forward(const float* shift, float epsilon, Array output) const;
    /// `sums` is groups × 2 × width, starting at zero: the gain's gradient and the shift's.
    void backward(Array gradient, Array input_gradient, float* sums) const;
};

} // namespace eigenscope::model::cpu
