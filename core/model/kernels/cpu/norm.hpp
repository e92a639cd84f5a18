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
    /// Unless these are null, `forward` fills them for `backward` with each row before the gain and the shift, and with
    /// the inverse of its standard deviation.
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
        /// The gradients of the bias, the gain and the shift, groups × 3 × width. They must start at zero.
        float* sums;
    };

    void forward(const Inputs& inputs, float* output) const;
    void backward(Array gradient, const Gradients& gradients) const;
};

/// A layer norm or an RMS norm alone, as it starts a branch, and its derivatives. Arrays are rows × width.
struct Norm {
    Instructions instructions;
    std::int64_t rows;
    std::int64_t width;
    Array input;
    const float* gain;
    /// Whether each row's mean is subtracted, which is false for an RMS norm.
    bool centres;
    /// Each row's subtracted mean and inverse standard deviation, rows × 2, which `forward` leaves for `backward`.
    float* moments;

    /// `shift` may be null.
    void forward(const float* shift, float epsilon, Array output) const;
    /// `sums` receives the gradients of the gain and the shift, groups × 2 × width. It must start at zero.
    void backward(Array gradient, Array input_gradient, float* sums) const;
};

} // namespace eigenscope::model::cpu
