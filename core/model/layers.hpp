#pragma once

#include "core/model/compute.hpp"
#include "core/model/kernels/activate.hpp"
#include "core/model/pass.hpp"
#include "core/model/weights.hpp"
#include "core/spec/model_config.hpp"

#include <ATen/core/Tensor.h>

#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace eigenscope::model {

/// LoRA's addition to a matrix: scale · up · down.
struct LowRankUpdate {
    const Weight* down;
    const Weight* up;
    double scale;
};

struct Linear {
    /// The matrix is out × in.
    const Weight* weight = nullptr;
    /// The bias may be null.
    const Weight* bias = nullptr;
    std::optional<LowRankUpdate> low_rank;
    /// If set, this maps the stored matrix to the one that the layer uses.
    std::function<at::Tensor(const at::Tensor&)> reweigh;

    at::Tensor operator()(const at::Tensor& input, const Compute& compute) const;
    WithoutBias unsummed(const at::Tensor& input, const Compute& compute) const;
    at::Tensor activated(spec::Activation activation, const at::Tensor& input, const Compute& compute) const;
    /// The matrix of a plain layer that gives the same results.
    at::Tensor merged() const;
};

/// Computes several layers that read the same input as one product. The first call moves their matrices side by side in
/// memory, but each stays a separate weight with its own name.
class StackedLinear {
public:
    /// The output of each layer from `first` on. The layers must be the same in every call, and all have a bias or
    /// none.
    std::vector<at::Tensor> operator()(std::span<const Linear* const> layers, std::size_t first,
                                       const at::Tensor& input, const Compute& compute) const;

private:
    /// The stacked matrices, in the precision of the product.
    mutable at::Tensor matrices_;
};

struct LayerNorm {
    const Weight* gain = nullptr;
    /// The bias may be null.
    const Weight* bias = nullptr;
    double epsilon = 0;
    /// Whether each row's mean is subtracted, which is false for an RMS norm.
    bool centres = true;

    at::Tensor operator()(const at::Tensor& input) const;
    /// Computes the norm in float32, and rounds the result to `precision`.
    at::Tensor in_precision(const at::Tensor& input, at::ScalarType precision, const Compute& compute) const;
    /// The norm of residual + dropout(branch).
    at::Tensor of_sum(const at::Tensor& residual, const WithoutBias& branch, double dropout, const Pass& pass) const;
};

/// The classifier: dropout, a square layer with its activation and norm, dropout, and the output layer.
struct Head {
    std::optional<Linear> dense;
    spec::Activation activation = spec::Activation::tanh;
    std::optional<LayerNorm> norm;
    Linear output;
    double input_dropout = 0;
    double output_dropout = 0;

    /// What the output layer reads, which in BERT is the pooler's output.
    at::Tensor hidden(const at::Tensor& pooled) const;
    at::Tensor operator()(const at::Tensor& pooled, Dropout& dropout) const;
};

} // namespace eigenscope::model
