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
    /// out × in.
    const Weight* weight = nullptr;
    /// Optional.
    const Weight* bias = nullptr;
    std::optional<LowRankUpdate> low_rank;
    /// Optional: gives the matrix to use in the stored one's place.
    std::function<at::Tensor(const at::Tensor&)> reweigh;

    at::Tensor operator()(const at::Tensor& input, const Compute& compute) const;
    Unsummed unsummed(const at::Tensor& input, const Compute& compute) const;
    /// The matrix of a plain layer that gives the same results.
    at::Tensor merged() const;
};

/// Makes one product of layers that read the same input. At its first use it moves their matrices side by side in
/// memory; each stays a weight of its own, under its own name.
class StackedLinear {
public:
    /// The output of each layer from `first` on. The layers must be the same in every call, and all have a bias or
    /// none.
    std::vector<at::Tensor> operator()(std::span<const Linear* const> layers, std::size_t first,
                                       const at::Tensor& input, const Compute& compute) const;

private:
    /// In the precision of the product.
    mutable at::Tensor matrices_;
};

struct LayerNorm {
    const Weight* gain = nullptr;
    /// Optional.
    const Weight* bias = nullptr;
    double epsilon = 0;
    /// False for an RMS norm.
    bool centres = true;

    at::Tensor operator()(const at::Tensor& input) const;
    /// Computed in float32 all the same.
    at::Tensor in_precision(const at::Tensor& input, at::ScalarType precision, const Compute& compute) const;
    /// The norm of residual + dropout(branch).
    at::Tensor of_sum(const at::Tensor& residual, const Unsummed& branch, double dropout, const Pass& pass) const;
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
