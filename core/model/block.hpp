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

    /// `queries` holds either the packed tokens or one token for each row. `context` is always packed.
    virtual AttentionInputs project(const at::Tensor& queries, const at::Tensor& context, std::int64_t heads,
                                    const Pass& pass) const = 0;
    /// The layers that make the queries and the values.
    virtual std::vector<Linear*> query_and_value_layers() = 0;
};

struct SeparateProjections : Projections {
    Linear query;
    Linear key;
    Linear value;
    StackedLinear together;
    /// Optional norms of the queries and keys, applied within each head.
    std::optional<LayerNorm> query_norm;
    std::optional<LayerNorm> key_norm;

    AttentionInputs project(const at::Tensor& queries, const at::Tensor& context, std::int64_t heads,
                            const Pass& pass) const override;
    std::vector<Linear*> query_and_value_layers() override { return {&query, &value}; }
};

/// One matrix, whose thirds make the queries, the keys and the values.
struct JointProjections : Projections {
    Linear joint;

    AttentionInputs project(const at::Tensor& queries, const at::Tensor& context, std::int64_t heads,
                            const Pass& pass) const override;
    std::vector<Linear*> query_and_value_layers() override { return {&joint}; }
};

/// The norm, dropout and sum around a branch.
struct Residual {
    /// The norm may be missing only if `norm_first` is set.
    std::optional<LayerNorm> norm;
    /// Whether the norm starts the branch, rather than following the sum.
    bool norm_first = false;
    double dropout = 0;

    at::Tensor branch_input(const at::Tensor& states, const Compute& compute) const;
    /// Applies the branch's `last` layer to `hidden`, and adds the result to `states`, with the dropout and any norm.
    at::Tensor sum(const at::Tensor& states, const Linear& last, const at::Tensor& hidden, const Pass& pass) const;
};

struct Attention {
    std::unique_ptr<Projections> projections;
    Linear output;
    Residual residual;
    AttentionOptions options;
    /// An optional table of relative position biases, buckets × heads.
    const Weight* distance_bias = nullptr;
    LengthTables buckets;
    /// Prefix tuning's optional table, n × (2 · layers · key width), and the column where this layer's keys start. The
    /// layer's values follow its keys.
    const Weight* prefix = nullptr;
    std::int64_t prefix_column = 0;

    at::Tensor operator()(const at::Tensor& queries, const at::Tensor& context, const Pass& pass) const;
};

struct FeedForward {
    Linear up;
    spec::Activation activation = spec::Activation::gelu;
    /// Whether the activations are multiplied by the output of `gated_up`, or without it, by the second half of the
    /// output of `up`.
    bool gated = false;
    std::optional<Linear> gated_up;
    Linear down;
    Residual residual;
    double activation_dropout = 0;

    at::Tensor operator()(const at::Tensor& states, const Pass& pass) const;
};

struct Block {
    Attention attention;
    /// A decoder's attention to the encoder.
    std::optional<Attention> cross_attention;
    FeedForward feed_forward;
    /// If set, this makes the final output from the block's packed input and its output so far.
    std::function<at::Tensor(const at::Tensor& input, const at::Tensor& output, const Pass&)> finish;

    /// The new states of `wanted`, which is `input` or only the tokens that the head reads. `encoded` is the encoder's
    /// output, for a decoder's block.
    at::Tensor operator()(const at::Tensor& wanted, const at::Tensor& input, const at::Tensor& encoded,
                          const Pass& pass) const;
};

} // namespace eigenscope::model
