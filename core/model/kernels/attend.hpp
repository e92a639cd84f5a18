#pragma once

#include "core/model/length_tables.hpp"
#include "core/model/pass.hpp"

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <functional>
#include <vector>

namespace eigenscope::model {

/// From queries (… × heads × q × d_h, already scaled) and keys (… × heads × k × d_h), a term to add to their scores.
using ScoreBias = std::function<at::Tensor(const at::Tensor& query, const at::Tensor& key)>;

/// Queries, keys and values may be some neighbouring columns of a wider matrix.
struct AttentionInputs {
    /// Packed; or one query for each row, that of the token which the head reads.
    at::Tensor query;
    /// Narrower than the queries where neighbouring heads share them.
    at::Tensor key;
    at::Tensor value;
    /// Multiplies the queries.
    double scale = 1;
    /// Optional.
    ScoreBias bias;
    /// Optional, n × d each: keys and values that come before every row's own.
    at::Tensor prefix_key;
    at::Tensor prefix_value;
    /// Optional, in place of `bias`, heads × (2 · longest − 1): a term for how far each key comes after its query.
    at::Tensor distance_bias;
};

struct AttentionOptions {
    std::int64_t heads = 1;
    double dropout = 0;
    /// Whether a token sees only itself and earlier ones. A row's single query is then its last token's, and
    /// otherwise its first's.
    bool causal = false;
    /// DeBERTa masks all of a padding token's scores, so that it attends evenly to its whole row.
    bool masks_padding_queries = false;
    /// BART's decoder masks no padding, so a padding token sees the earlier ones.
    bool sees_padding = false;
    /// A token sees only those that are fewer than this many places away; 0 for all.
    std::int64_t window = 0;
    /// For rotary positions, in radians a token: dimension i of a head turns with dimension i + d_h / 2.
    std::vector<float> frequencies;
    LengthTables turns;
};

/// Multi-head attention within each row. The result has the queries' shape.
at::Tensor attend(const AttentionInputs& inputs, const AttentionOptions& options, const Pass& pass);

/// positions × d_h: the cosines of each position's angles, and then their sines.
at::Tensor rotary_turns(const AttentionOptions& options, std::int64_t positions, const Compute& compute);

/// … × tokens × d as … × heads × tokens × d_h, without copying.
at::Tensor split_heads(const at::Tensor& states, std::int64_t heads);

} // namespace eigenscope::model
