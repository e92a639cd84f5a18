#pragma once

#include "core/model/pass.hpp"

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <functional>

namespace eigenscope::model {

/// From queries (… × heads × q × d_h, already scaled) and keys (… × heads × k × d_h), a term to add to their scores.
using ScoreBias = std::function<at::Tensor(const at::Tensor& query, const at::Tensor& key)>;

struct AttentionInputs {
    /// Packed; or one query for each row, that of the token which the head reads.
    at::Tensor query;
    at::Tensor key;
    at::Tensor value;
    /// Multiplies the queries.
    double scale = 1;
    /// Optional.
    ScoreBias bias;
    /// Optional, n × d each: keys and values that come before every row's own.
    at::Tensor prefix_key;
    at::Tensor prefix_value;
};

struct AttentionOptions {
    std::int64_t heads = 1;
    double dropout = 0;
    /// Whether a token sees only itself and earlier ones. A row's single query is taken to be its last token's.
    bool causal = false;
    /// DeBERTa masks all of a padding token's scores, so that it attends evenly to its whole row.
    bool masks_padding_queries = false;
};

/// Multi-head attention within each row. The result has the queries' shape.
at::Tensor attend(const AttentionInputs& inputs, const AttentionOptions& options, const Pass& pass);

/// … × tokens × d as … × heads × tokens × d_h, without copying.
at::Tensor split_heads(const at::Tensor& states, std::int64_t heads);

} // namespace eigenscope::model
