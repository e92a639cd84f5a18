#pragma once

#include "core/model/length_tables.hpp"
#include "core/model/pass.hpp"

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <functional>
#include <vector>

namespace eigenscope::model {

/// Takes scaled queries (… × heads × q × d_h) and keys (… × heads × k × d_h), and gives a term to add to their scores.
using ScoreBias = std::function<at::Tensor(const at::Tensor& query, const at::Tensor& key)>;

/// Queries, keys and values may be some neighbouring columns of a wider matrix.
struct AttentionInputs {
    /// Either the packed queries, or one query for each row, from the token that the head reads.
    at::Tensor query;
    /// Keys and values are narrower than the queries if neighbouring heads share them.
    at::Tensor key;
    at::Tensor value;
    /// The factor that multiplies the queries.
    double scale = 1;
    /// The bias is optional.
    ScoreBias bias;
    /// Optional keys and values that come before every row's own, n × d each.
    at::Tensor prefix_key;
    at::Tensor prefix_value;
    /// An optional alternative to `bias`, heads × (2 · longest − 1), indexed by how far the key comes after the query.
    at::Tensor distance_bias;
};

struct AttentionOptions {
    std::int64_t heads = 1;
    double dropout = 0;
    /// Whether a token sees only itself and earlier ones. If a row has a single query, that belongs to the last token
    /// in causal attention, and to the first token otherwise.
    bool causal = false;
    /// DeBERTa masks all of a padding token's scores, so that it attends evenly to its whole row.
    bool masks_padding_queries = false;
    /// BART's decoder masks no padding, so a padding token sees the earlier ones.
    bool sees_padding = false;
    /// A token sees only tokens that are fewer than this many positions away. With 0 there is no limit.
    std::int64_t window = 0;
    /// The rotary frequencies, in radians per token. Dimension i of a head is rotated with dimension i + d_h / 2.
    std::vector<float> frequencies;
    LengthTables turns;
};

/// Multi-head attention within each row. The result has the queries' shape.
at::Tensor attend(const AttentionInputs& inputs, const AttentionOptions& options, const Pass& pass);

/// positions × d_h: the cosines of each position's angles, and then their sines.
at::Tensor rotary_turns(const AttentionOptions& options, std::int64_t positions, const Compute& compute);

/// Views … × tokens × d as … × heads × tokens × d_h, without copying.
at::Tensor split_heads(const at::Tensor& states, std::int64_t heads);

} // namespace eigenscope::model
