#pragma once

#include "core/model/kernels/cpu/array.hpp"
#include "core/model/kernels/cpu/instructions.hpp"
#include "core/model/kernels/cpu/mask.hpp"

#include <vector>

namespace eigenscope::model::cpu {

/// Multi-head attention within each of a batch's packed rows, and its derivatives. Each array is tokens × (its
/// heads · `head_size`). "Shares" are the attention probabilities.
struct Attention {
    /// One row of the batch: its tokens among the queries and among the keys.
    struct Row {
        std::int64_t first_query;
        std::int64_t queries;
        std::int64_t first_key;
        std::int64_t keys;
        /// The offset of this row's kept shares among those of all rows.
        std::int64_t first_share;
        Mask mask;

        /// A long row's shares are computed again rather than kept, so that memory grows only linearly with its length.
        bool is_long() const { return keys > 1024; }
        std::int64_t padded_keys() const { return rounded_up(keys, padding_unit); }
        std::int64_t kept_shares(std::int64_t heads) const { return is_long() ? 0 : heads * queries * padded_keys(); }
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
    /// The number of key and value heads. Each serves heads / key_heads neighbouring query heads.
    std::int64_t key_heads;
    float scale;
    /// Whether a query sees no later key. If a row has a single query, that belongs to the last token in causal
    /// attention, and to the first token otherwise.
    bool causal;
    /// A query sees only keys that are fewer than this many positions away. With 0 there is no limit.
    std::int64_t window;
    /// The length of the longest row.
    std::int64_t longest;
    /// An optional rotary table, longest × head_size, with the cosines of each position's angles and then their sines.
    const float* turns;
    /// An optional term for the scaled scores, heads × (2 · longest − 1), by how far the key comes after the query.
    const float* distance_bias;

    /// Unless `shares` is null, it receives what `backward` needs: the softmax, negated where dropout hit it.
    void forward(const Arrays& inputs, Columns output, float* shares) const;
    /// With a distance bias, `bias_sums` receives the bias's gradient from each row separately, and must start at zero.
    void backward(const Arrays& inputs, float* shares, Columns gradient, const Arrays& gradients,
                  float* bias_sums) const;
};

} // namespace eigenscope::model::cpu
