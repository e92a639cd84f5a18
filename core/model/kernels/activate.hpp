#pragma once

#include "core/model/kernels/affine.hpp"
#include "core/spec/model_config.hpp"

namespace eigenscope::model {

at::Tensor activate(spec::Activation activation, const at::Tensor& input);
/// This may overwrite `input.product`.
at::Tensor activate(spec::Activation activation, const WithoutBias& input, const Compute& compute);
/// activation(input) ⊙ factor. If `factor` is undefined, each row of `input` holds the input and then the factor.
at::Tensor gate(spec::Activation activation, const at::Tensor& input, const at::Tensor& factor, const Compute& compute);

} // namespace eigenscope::model
