#pragma once

#include "core/model/compute.hpp"

#include <ATen/core/Tensor.h>

namespace eigenscope::model {

/// input · weightᵀ + bias, in `compute`'s precision and by its back end. `input` is n × in and `weight` out × in;
/// `bias` may be undefined. Gradients reach float32 weights as float32.
at::Tensor affine(const at::Tensor& input, const at::Tensor& weight, const at::Tensor& bias, const Compute& compute);

} // namespace eigenscope::model
