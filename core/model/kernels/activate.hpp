#pragma once

#include "core/model/kernels/affine.hpp"
#include "core/spec/model_config.hpp"

namespace eigenscope::model {

at::Tensor activate(spec::Activation activation, const at::Tensor& input);
/// May overwrite the product.
at::Tensor activate(spec::Activation activation, const Unsummed& input, const Compute& compute);
/// activation(input) ⊙ factor. Where `factor` is undefined, the two are the halves of `input`'s rows.
at::Tensor gate(spec::Activation activation, const at::Tensor& input, const at::Tensor& factor, const Compute& compute);

} // namespace eigenscope::model
