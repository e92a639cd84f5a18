#pragma once

#include "core/model/compute.hpp"

#include <ATen/core/Tensor.h>

#include <vector>

namespace eigenscope::model {

/// The weight matrix of a product, out × in.
struct Factor {
    /// The float32 weights that receive the gradients: one matrix, or several that are stacked vertically.
    std::vector<at::Tensor> exact;
    /// The stacked values of `exact`, in the precision of the product.
    at::Tensor rounded;
};

/// input · matrixᵀ + bias, in `compute`'s precision and by its back end. `input` is n × in; `bias` may be undefined.
at::Tensor affine(const at::Tensor& input, const Factor& matrix, const at::Tensor& bias, const Compute& compute);

/// The GELU of `affine` in one pass over memory. It needs tiled products and a bias, and records no gradient.
at::Tensor affine_gelu(const at::Tensor& input, const Factor& matrix, const at::Tensor& bias, const Compute& compute);

/// A linear layer's output with the bias yet to be added, which the next kernel does in its own pass over memory.
struct WithoutBias {
    at::Tensor product;
    /// The bias may be undefined.
    at::Tensor bias;

    at::Tensor sum() const { return bias.defined() ? product.add(bias.to(product.scalar_type())) : product; }
};

} // namespace eigenscope::model
