#include "core/model/kernels/attend.hpp"

#include "core/model/kernels/attend_packed.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/bmm.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/where.h>

#include <limits>

namespace eigenscope::model {
namespace {

/// The score of a masked key. It is finite, so that a padding token with no real token in its window attends evenly, as
/// in `transformers`.
constexpr float unseen = std::numeric_limits<float>::lowest();

at::Tensor merge_heads(const at::Tensor& states) {
    return states.transpose(-3, -2).flatten(-2);
}

/// `own` is … × heads × tokens × d_h.
at::Tensor after_prefix(const at::Tensor& prefix, const at::Tensor& own) {
    if (!prefix.defined()) {
        return own;
    }
    auto shape = own.sizes().vec();
    shape[shape.size() - 2] = prefix.size(0);
    return at::cat({split_heads(prefix.to(own.scalar_type()), own.size(-3)).expand(shape), own}, -2);
}

std::int64_t prefix_length(const AttentionInputs& inputs) {
    return inputs.prefix_key.defined() ? inputs.prefix_key.size(0) : 0;
}

/// The position of each packed token, or of each row's single query. A prefix takes the first positions.
at::Tensor token_positions(bool single_queries, std::int64_t prefix, const AttentionOptions& options,
                           const Pass& pass) {
    const auto& packing = pass.packing;
    const auto own = single_queries ? packing.read(packing.positions()).mul(int{options.causal}) : packing.positions();
    return prefix > 0 ? own.add(prefix) : own;
}

/// … × queries × keys: true where the key is beyond the query's window, or in causal attention, after the query.
at::Tensor masked_keys(const at::Tensor& query_positions, std::int64_t keys, const AttentionOptions& options) {
    const auto distances = at::arange(keys, query_positions.options()).sub(query_positions.unsqueeze(-1));
    const auto window = options.window > 0 ? options.window : keys;
    return distances.le(-window).logical_or_(distances.ge(options.causal ? 1 : window));
}

at::Tensor rotated(const at::Tensor& packed, const at::Tensor& turns) {
    const auto angles = turns.unsqueeze(1).chunk(2, -1);
    const auto halves = packed.unflatten(1, {-1, turns.size(1)}).chunk(2, -1);
    const auto first = halves[0].mul(angles[0]).sub(halves[1].mul(angles[1]));
    const auto second = halves[1].mul(angles[0]).add(halves[0].mul(angles[1]));
    return at::cat({first, second}, -1).flatten(1).to(packed.scalar_type());
}

/// Rewrites the inputs so that they need no rotary positions, shared keys or distance bias, which only the fused kernel
/// supports.
AttentionInputs simplified(AttentionInputs inputs, const AttentionOptions& options, const Pass& pass) {
    const auto& packing = pass.packing;
    if (!options.frequencies.empty()) {
        const auto prefix = prefix_length(inputs);
        const auto turns = rotary_turns(options, prefix + packing.longest(), pass.compute);
        for (auto* vectors : {&inputs.query, &inputs.key}) {
            const auto positions = token_positions(vectors->size(0) != packing.tokens(), prefix, options, pass);
            *vectors = rotated(*vectors, turns.index_select(0, positions));
        }
    }
    if (const auto sharing = inputs.query.size(1) / inputs.key.size(1); sharing > 1) {
        for (auto* shared : {&inputs.key, &inputs.value, &inputs.prefix_key, &inputs.prefix_value}) {
            if (shared->defined()) {
                const auto by_head = shared->unflatten(1, {options.heads / sharing, 1, -1});
                *shared = by_head.expand({-1, -1, sharing, -1}).flatten(1);
            }
        }
    }
    if (inputs.distance_bias.defined()) {
        inputs.bias = [table = inputs.distance_bias](const at::Tensor& query, const at::Tensor& key) {
            // A query's biases are a slice of the table, which starts one place earlier than the previous query's.
            const auto longest = (table.size(1) + 1) / 2;
            const auto stretches = table.unfold(1, key.size(-2), 1).slice(1, longest - query.size(-2), longest);
            return stretches.flip(1).to(query.scalar_type());
        };
    }
    return inputs;
}

/// This always uses float32. On matrices this small, a CPU's bfloat16 kernels cost more to set up than they save.
at::Tensor attend_row_by_row(const AttentionInputs& inputs, const AttentionOptions& options, const Pass& pass) {
    const auto& packing = pass.packing;
    const bool single_queries = inputs.query.size(0) != packing.tokens();
    const auto rows_along = [&](const at::Tensor& tensor, int axis) {
        return tensor.size(axis) == packing.tokens() ? tensor.split_with_sizes(packing.lengths(), axis)
                                                     : tensor.split(1, axis);
    };
    const auto by_row = [&](const at::Tensor& packed) { return rows_along(split_heads(packed, options.heads), 1); };
    const auto queries = by_row(inputs.query.to(at::kFloat).mul(inputs.scale));
    const auto keys = by_row(inputs.key.to(at::kFloat));
    const auto values = by_row(inputs.value.to(at::kFloat));
    const auto positions = rows_along(token_positions(single_queries, prefix_length(inputs), options, pass), 0);

    std::vector<at::Tensor> results;
    for (std::int64_t row = 0; row < packing.rows(); ++row) {
        const auto key = after_prefix(inputs.prefix_key, keys[row]);
        auto scores = at::bmm(queries[row], key.mT());
        if (inputs.bias) {
            scores.add_(inputs.bias(queries[row], key));
        }
        if (options.causal || options.window > 0) {
            scores.masked_fill_(masked_keys(positions[row], scores.size(-1), options), unseen);
        }
        if (const auto padding = packing.padding(row); padding > 0 && !options.sees_padding) {
            scores.slice(-1, -padding).fill_(unseen);
            if (options.masks_padding_queries && !single_queries) {
                scores.slice(-2, -padding).zero_();
            }
        }
        const auto shares = pass.dropout(scores.softmax(-1), options.dropout);
        results.push_back(at::bmm(shares, after_prefix(inputs.prefix_value, values[row])).transpose(0, 1));
    }
    return at::cat(results).flatten(1);
}

at::Tensor attend_padded(const AttentionInputs& inputs, const AttentionOptions& options, const Pass& pass) {
    const auto& packing = pass.packing;
    const bool single_queries = inputs.query.size(0) != packing.tokens();
    const auto scaled = inputs.query.mul(inputs.scale);
    const auto query = split_heads(single_queries ? scaled.unsqueeze(1) : packing.pad(scaled), options.heads);
    const auto key = after_prefix(inputs.prefix_key, split_heads(packing.pad(inputs.key), options.heads));
    const auto value = after_prefix(inputs.prefix_value, split_heads(packing.pad(inputs.value), options.heads));

    // Padding follows the real tokens, so causal attention never sees it and needs no mask.
    const bool causal = options.causal && !single_queries;
    const auto prefix = prefix_length(inputs);
    std::optional<at::Tensor> mask;
    if (!causal || inputs.bias || prefix > 0 || options.window > 0) {
        mask = packing.mask(prefix).view({packing.rows(), 1, 1, -1});
        if (causal || options.window > 0) {
            // Padding takes the first position, where it has a real key to see.
            const auto positions = token_positions(single_queries, prefix, options, pass).unsqueeze(1);
            const auto by_row = (single_queries ? positions : packing.pad(positions)).view({packing.rows(), 1, -1});
            mask = mask->logical_and(masked_keys(by_row, key.size(-2), options).logical_not_());
        }
        if (inputs.bias) {
            mask = at::where(*mask, inputs.bias(query, key), -std::numeric_limits<float>::infinity());
        }
    }
    const double dropout = pass.dropout.is_on() ? options.dropout : 0;
    const auto result = merge_heads(
        at::scaled_dot_product_attention(query, key, value, mask, dropout, /*is_causal=*/!mask, /*scale=*/1));
    return single_queries ? result.squeeze(1) : packing.unpad(result);
}

} // namespace

at::Tensor attend(const AttentionInputs& inputs, const AttentionOptions& options, const Pass& pass) {
    const auto& compute = pass.compute;
    const auto& packing = pass.packing;
    const bool is_plain = !inputs.bias && !inputs.prefix_key.defined() && !packing.has_padding();
    if (is_plain && compute.fused) {
        return attend_fused(inputs, options, pass);
    }
    const auto simple = simplified(inputs, options, pass);
    // FlashAttention puts a single query's window at the end of its row.
    const bool window_fits = options.window == 0 || options.window >= packing.longest() || options.causal ||
                             inputs.query.size(0) == packing.tokens();
    if (is_plain && !simple.bias && window_fits && compute.flash_attention &&
        suits_flash_attention(simple.query.size(1) / options.heads)) {
        return attend_flash(simple, options, pass);
    }
    return compute.padded_attention && !packing.has_padding() ? attend_padded(simple, options, pass)
                                                              : attend_row_by_row(simple, options, pass);
}

at::Tensor rotary_turns(const AttentionOptions& options, std::int64_t positions, const Compute& compute) {
    return options.turns.by_position(positions, [&](std::int64_t count) {
        const auto angles = at::arange(count, at::kFloat).outer(at::tensor(options.frequencies));
        return compute.upload(at::cat({angles.cos(), angles.sin()}, 1));
    });
}

at::Tensor split_heads(const at::Tensor& states, std::int64_t heads) {
    return states.unflatten(-1, {heads, -1}).transpose(-3, -2);
}

} // namespace eigenscope::model
