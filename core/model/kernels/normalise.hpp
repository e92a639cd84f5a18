#pragma once

#include "core/model/kernels/affine.hpp"
#include "core/model/pass.hpp"

namespace eigenscope::model {

struct NormFactors {
    at::Tensor gain;
    /// May be undefined.
    at::Tensor shift;
    double epsilon;
    /// False for an RMS norm.
    bool centres = true;
};

/// In float32.
at::Tensor normalise(const at::Tensor& input, const NormFactors& norm);
/// The same, of n × width, and then rounded to `precision`.
at::Tensor normalise(const at::Tensor& input, const NormFactors& norm, at::ScalarType precision,
                     const Compute& compute);

/// The norm of residual + dropout(branch). `residual` is float32.
at::Tensor add_and_normalise(const at::Tensor& residual, const Unsummed& branch, double dropout,
                             const NormFactors& norm, const Pass& pass);

} // namespace eigenscope::model
