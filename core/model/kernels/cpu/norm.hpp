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

} // namespace eigenscope::model::cpu
