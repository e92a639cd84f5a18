#pragma once

#include "core/model/kernels/affine.hpp"
#include "core/model/pass.hpp"

namespace eigenscope::model {

struct NormFactors {
    at::Tensor gain;
    at::Tensor shift;
    double epsilon;
};

/// Layer norm, in float32.
at::Tensor normalise(const at::Tensor& input, const NormFactors& norm);

/// The layer norm of residual + dropout(branch). `residual` is float32.
at::Tensor add_and_normalise(const at::Tensor& residual, const Unsummed& branch, double dropout,
                             const NormFactors& norm, const Pass& pass);

} // namespace eigenscope::model
