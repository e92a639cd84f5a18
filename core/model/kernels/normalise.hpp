#pragma once

#include "core/model/kernels/affine.hpp"
#include "core/model/pass.hpp"

namespace eigenscope::model {

struct NormFactors {
    at::Tensor gain;
    /// The shift may be undefined.
    at::Tensor shift;
    double epsilon;
    /// Whether each row's mean is subtracted, which is false for an RMS norm.
    bool centres = true;
};

/// Computes and returns the norm in float32.
at::Tensor normalise(const at::Tensor& input, const NormFactors& norm);
/// Computes the norm of an n × width input in float32, and rounds it to `precision`.
at::Tensor normalise(const at::Tensor& input, const NormFactors& norm, at::ScalarType precision,
                     const Compute& compute);

/// The norm of residual + dropout(branch). `residual` is float32.
at::Tensor add_and_normalise(const at::Tensor& residual, const WithoutBias& branch, double dropout,
                             const NormFactors& norm, const Pass& pass);

} // namespace eigenscope::model
