#pragma once

#include "core/model/kernels/cpu/array.hpp"
#include "core/model/kernels/cpu/instructions.hpp"
#include "core/model/kernels/cpu/mask.hpp"

#include <vector>

namespace eigenscope::model::cpu {

/// Multi-head attention within each of a batch's packed rows, and its derivatives. Arrays are tokens × width.
struct Attention {
    /// One row of the batch: its tokens among the queries and among the keys.
    struct Row {
        std::int64_t first_query;
        std::int64_t queries;
        std::int64_t first_key;
        std::int64_t keys;
        /// Where its heads × queries × keys shares start among all rows'.
        std::int64_t first_share;
        Mask mask;
    };

    struct Arrays {
        Array query;
        Array key;
        Array value;
    };

    Instructions instructions;
    std::vector<Row> rows;
    std::int64_t width;
    std::int64_t heads;
    float scale;
    /// Whether query i sees only the keys up to i.
    bool causal;

    /// Unless `shares` is null, it receives what `backward` needs: the softmax, negated where dropout hit it.
    void forward(const Arrays& inputs, Array output, float* shares) const;
    void backward(const Arrays& inputs, const float* shares, Array gradient, const Arrays& gradients) const;
};

} // namespace eigenscope::model::cpu
