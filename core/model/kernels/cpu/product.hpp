#pragma once

#include "core/model/kernels/cpu/instructions.hpp"
#include "core/model/kernels/cpu/matrix_view.hpp"

namespace eigenscope::model::cpu {

/// result = left · right + bias, by the kernel that oneDNN compiles for one tile. Every sum is taken in float32 and in
/// one order, so a row's result depends neither on the other rows nor on the number of threads.
struct Product {
    Instructions instructions;
    MatrixView left;
    MatrixView right;
    /// It is stored by rows. Its columns may be padded to a multiple of `padding_unit`, as may those of `left`, whose
    /// padding must hold zeros.
    MatrixView result;
    /// An optional value for each column.
    const float* bias = nullptr;
    /// Whether the product is added to the result, which must then be float32, with no bias.
    bool adds = false;
    /// Whether the result is the GELU of the sum, which needs a bias.
    bool applies_gelu = false;

    void on_this_thread() const;
    void on_all_threads() const;
};

} // namespace eigenscope::model::cpu
