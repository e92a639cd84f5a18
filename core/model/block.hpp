#pragma once

#include "core/model/kernels/attend.hpp"
#include "core/model/layers.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace eigenscope::model {

/// How a family turns states into queries, keys and values.
class Projections {
public:
    virtual ~Projections() = default;

    /// `queries` are packed, or one for each row; `context` is packed.
    virtual AttentionInputs project(const at::Tensor& queries, const at::Tensor& context, std::int64_t heads,
                                    const Pass& pass) const = 0;
    /// The layers that make the queries and the values.
    virtual std::vector<Linear*> query_and_value_layers() = 0;
};

struct SeparateProjections : Projections {
    Linear query;
    Linear key;
    Linear value;

    AttentionInputs project(const at::Tensor& queries, const at::Tensor& context, std::int64_t heads,
                            const Pass& pass) const override;
    std::vector<Linear*> query_and_value_layers() override { return {&query, &value}; }
};

/// Attention, with its residual sum and layer norm.
struct Attention {
    std::unique_ptr<Projections> projections;
    Linear output;
    LayerNorm norm;
    AttentionOptions options;
    double output_dropout = 0;
    /// Optional, n × 2·layers·d: prefix tuning's table, and where this layer's keys start in it. Its values follow.
    const Weight* prefix = nullptr;
    std::int64_t prefix_column = 0;

    at::Tensor operator()(const at::Tensor& queries, const at::Tensor& context, const Pass& pass) const;
};

/// The two-layer network, with its residual sum and layer norm.
struct FeedForward {
    Linear up;
    spec::Activation activation = spec::Activation::gelu;
    Linear down;
    LayerNorm norm;
    double activation_dropout = 0;
    double output_dropout = 0;

    at::Tensor operator()(const at::Tensor& input, const Pass& pass) const;
};

struct Block {
    Attention attention;
    /// A decoder's attention to the encoder.
    std::optional<Attention> cross_attention;
    FeedForward feed_forward;
    /// Optional: makes the final output from the block's packed input and its output so far.
    std::function<at::Tensor(const at::Tensor& input, const at::Tensor& output, const Pass&)> finish;

    /// The new states of `wanted`, which is `input` or only the tokens that the head reads. `encoded` is the encoder's
    /// output, for a decoder's block.
    at::Tensor operator()(const at::Tensor& wanted, const at::Tensor& input, const at::Tensor& encoded,
                          const Pass& pass) const;
};

} // namespace eigenscope::model
