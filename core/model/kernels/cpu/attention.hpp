#pragma once

#include "core/model/kernels/cpu/array.hpp"
#include "core/model/kernels/cpu/instructions.hpp"
#include "core/model/kernels/cpu/mask.hpp"

#include <vector>

namespace eigenscope::model::cpu {

/// Multi-head attention within each of a batch's packed rows, and its derivatives. Arrays are tokens × their heads ·
/// `head_size`.
struct Attention {
    /// One row of the batch: its tokens among the queries and among the keys.
    struct Row {
        std::int64_t first_query;
        std::int64_t queries;
        std::int64_t first_key;
        std::int64_t keys;
        /// Where its `kept_shares` start among all rows'.
        std::int64_t first_share;
        Mask mask;

        /// A long row is taken a few queries at a time, and its shares are computed again rather than kept, so that
        /// memory grows only as its length.
        bool is_long() const { return keys > 1024; }
        std::int64_t kept_shares(std::int64_t heads) const { return is_long() ? 0 : heads * queries * keys; }
    };

    /// An array whose tokens start `stride` values apart, so that it may be some columns of a wider one.
    struct Columns {
        Array array;
        std::int64_t stride;
    };

    struct Arrays {
        Columns query;
        Columns key;
        Columns value;
    };

    Instructions instructions;
    std::vector<Row> rows;
    std::int64_t head_size;
    std::int64_t heads;
    /// Each serves heads / key_heads neighbouring heads.
    std::int64_t key_heads;
    float scale;
    /// Whether a query sees no later key. A row's single query is then its last token's, and otherwise its first's.
    bool causal;
    /// A query sees only keys that are fewer than this many places away; 0 for all.
    std::int64_t window;
    /// Of the rows.
    std::int64_t longest;
    /// Optional, longest × head_size: for each position, the cosines of its angles and then their sines.
    const float* turns;
    /// Optional, heads × (2 · longest − 1): added to the scaled scores, by how far the key comes after the query.
    const float* distance_bias;

    /// Unless `shares` is null, it receives what `backward` needs: the softmax, negated where dropout hit it.
    void forward(const Arrays& inputs, Columns output, float* shares) const;
    /// With a distance bias, `bias_sums` has its shape for each row, and starts at zero.
    void backward(const Arrays& inputs, const float* shares, Columns gradient, const Arrays& gradients,
                  float* bias_sums) const;
};

} // namespace eigenscope::model::cpu
