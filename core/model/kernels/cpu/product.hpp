#pragma once

#include "core/model/kernels/cpu/array.hpp"
#include "core/model/kernels/cpu/strided.hpp"

namespace eigenscope::model::cpu {

/// Whether the processor has the instructions of `multiply`, which are AVX-512's for bfloat16.
bool can_multiply();

/// Writes left · rightᵀ + bias; `bias` may be null. Sums are in float32, in an order that depends neither on the
/// number of threads nor on the other rows.
///
/// oneDNN, as LibTorch calls it, compiles a kernel for each new count of tokens, and rounds a matrix's gradient to
/// bfloat16, from which it has to be widened again. On small batches both cost much of an update.
void multiply(const Strided<std::uint16_t>& left, const Strided<std::uint16_t>& right, const float* bias, Array result);

} // namespace eigenscope::model::cpu
