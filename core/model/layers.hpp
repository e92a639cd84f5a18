#pragma once

#include "core/model/compute.hpp"
#include "core/model/kernels/activate.hpp"
#include "core/model/pass.hpp"
#include "core/model/weights.hpp"
#include "core/spec/model_config.hpp"

#include <ATen/core/Tensor.h>

#include <functional>
#include <optional>

namespace eigenscope::model {

/// LoRA's addition to a matrix: scale · up · down.
struct LowRankUpdate {
    const Weight* down;
    const Weight* up;
    double scale;
};

struct Linear {
    /// out × in.
    const Weight* weight = nullptr;
    /// Optional.
    const Weight* bias = nullptr;
    std::optional<LowRankUpdate> low_rank;
    /// Optional: gives the matrix to use in the stored one's place.
    std::function<at::Tensor(const at::Tensor&)> reweigh;

    at::Tensor operator()(const at::Tensor& input, const Compute& compute) const;
    /// For a layer that has a bias.
    Unsummed unsummed(const at::Tensor& input, const Compute& compute) const;
    /// The matrix of a plain layer that gives the same results.
    at::Tensor merged() const;
};

struct LayerNorm {
    const Weight* gain = nullptr;
    const Weight* bias = nullptr;
    double epsilon = 0;

    at::Tensor operator()(const at::Tensor& input) const;
    /// The norm of residual + dropout(branch).
    at::Tensor of_sum(const at::Tensor& residual, const Unsummed& branch, double dropout, const Pass& pass) const;
};

/// The classifier: dropout, a square layer, its activation, dropout, and the output layer.
struct Head {
    Linear dense;
    spec::Activation activation = spec::Activation::tanh;
    Linear output;
    double input_dropout = 0;
    double output_dropout = 0;

    /// The first layer's output, which in BERT is the pooler's.
    at::Tensor hidden(const at::Tensor& cls) const;
    at::Tensor operator()(const at::Tensor& cls, Dropout& dropout) const;
};

} // namespace eigenscope::model
