#pragma once

#include "core/model/kernels/cpu/strided.hpp"

namespace eigenscope::model::cpu {

/// Writes left · rightᵀ + bias, with AVX2; `bias` may be null. The order of a sum depends neither on the number of
/// threads nor on the other rows.
///
/// With few tokens a product does little work for each weight, and MKL stands still while it fetches and packs the
/// weights. This kernel fetches the next block of `right` while it multiplies by the current one.
void multiply(const Strided<float>& left, const Strided<float>& right, const float* bias, float* result);

} // namespace eigenscope::model::cpu
