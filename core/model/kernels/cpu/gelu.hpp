#pragma once

#include "core/model/kernels/cpu/array.hpp"
#include "core/model/kernels/cpu/instructions.hpp"

namespace eigenscope::model::cpu {

/// GELU(product + bias), and its derivative. Arrays are rows × width.
struct Gelu {
    Instructions instructions;
    std::int64_t rows;
    std::int64_t width;
    Array product;
    const float* bias;

    /// `output` may be `product`.
    void forward(Array output) const;
    /// `bias_sums` is groups × width, and starts at zero.
    void backward(Array gradient, Array product_gradient, float* bias_sums) const;
};

} // namespace eigenscope::model::cpu
