#pragma once

#include "core/model/kernels/normalise.hpp"

// Connects the kernels of kernels.cu to tensors and to autograd.
namespace eigenscope::model::gpu {

/// Whether `normalise` takes rows of this width.
bool can_normalise(std::int64_t width);
/// The norm of input + dropout(branch), rounded to `precision`. For no branch, leave `branch.product` undefined.
at::Tensor normalise(const Program& program, const at::Tensor& input, const WithoutBias& branch, const KeyedMask& mask,
                     const NormFactors& norm, at::ScalarType precision);

/// The input must have a bias.
at::Tensor gelu(const Program& program, const WithoutBias& input);

} // namespace eigenscope::model::gpu
