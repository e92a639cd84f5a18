#pragma once

#include "core/model/kernels/cpu/array.hpp"
#include "core/model/kernels/cpu/instructions.hpp"

namespace eigenscope::model::cpu {

/// activation(gate) ⊙ factor, and its derivatives. The result is rows × width.
struct Gate {
    /// The two inputs, or their gradients. They are either separate arrays or the halves of one array's rows.
    struct Halves {
        Array gate;
        Array factor;
    };

    Instructions instructions;
    std::int64_t rows;
    std::int64_t width;
    /// Whether the activation is SiLU rather than GELU.
    bool is_silu;
    /// Whether both of the `Halves` are one array, 2 · width wide.
    bool is_joint;

    void forward(const Halves& inputs, Array output) const;
    void backward(const Halves& inputs, Array gradient, const Halves& gradients) const;
};

} // namespace eigenscope::model::cpu
