#include "core/model/kernels/attend.hpp"

#include "core/model/kernels/attend_packed.hpp"

#include <ATen/ops/bmm.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/scaled_dot_product_attention.h>

#include <limits>

namespace eigenscope::model {
namespace {

constexpr float unseen = -std::numeric_limits<float>::infinity();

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

/// queries × keys: true where the key comes after the query. Keys beyond the queries' number are a prefix, seen by all.
at::Tensor later_keys(std::int64_t queries, std::int64_t keys, at::Device device) {
    return at::ones({queries, keys}, at::dtype(at::kBool).device(device)).triu_(1 + keys - queries);
}

/// Float32 in any precision: on matrices this small, a CPU's bfloat16 kernels cost more to set up than they save.
at::Tensor attend_row_by_row(const AttentionInputs& inputs, const AttentionOptions& options, const Pass& pass) {
    const auto& packing = pass.packing;
    const bool single_queries = inputs.query.size(0) != packing.tokens();
    const auto by_row = [&](const at::Tensor& packed) {
        const auto heads = split_heads(packed, options.heads);
        return packed.size(0) == packing.tokens() ? heads.split_with_sizes(packing.lengths(), 1) : heads.split(1, 1);
    };
    const auto queries = by_row(inputs.query.to(at::kFloat).mul(inputs.scale));
    const auto keys = by_row(inputs.key.to(at::kFloat));
    const auto values = by_row(inputs.value.to(at::kFloat));

    std::vector<at::Tensor> results;
    for (std::int64_t row = 0; row < packing.rows(); ++row) {
        const auto key = after_prefix(inputs.prefix_key, keys[row]);
        auto scores = at::bmm(queries[row], key.mT());
        if (inputs.bias) {
            scores.add_(inputs.bias(queries[row], key));
        }
        if (options.causal && !single_queries) {
            scores.masked_fill_(later_keys(scores.size(-2), scores.size(-1), scores.device()), unseen);
        } else if (const auto padding = packing.padding(row); padding > 0) {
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

    // Padding follows the real tokens, so causal attention needs no mask to miss it.
    const bool causal = options.causal && !single_queries;
    std::optional<at::Tensor> mask;
    if (!causal || inputs.bias || inputs.prefix_key.defined()) {
        mask = causal ? later_keys(query.size(-2), key.size(-2), key.device()).logical_not()
                      : packing.mask(key.size(-2) - packing.longest()).view({packing.rows(), 1, 1, -1});
        if (inputs.bias) {
            mask = inputs.bias(query, key).masked_fill(mask->logical_not(), unseen);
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
    if (pass.packing.has_padding()) {
        return attend_row_by_row(inputs, options, pass);
    }
    if (!inputs.bias && !inputs.prefix_key.defined()) {
        if (compute.fused) {
            return attend_fused(inputs, options, pass);
        }
        if (compute.flash_attention && suits_flash_attention(inputs.query.size(1) / options.heads)) {
            return attend_flash(inputs, options, pass);
        }
    }
    return compute.padded_attention ? attend_padded(inputs, options, pass) : attend_row_by_row(inputs, options, pass);
}

at::Tensor split_heads(const at::Tensor& states, std::int64_t heads) {
    return states.unflatten(-1, {heads, -1}).transpose(-3, -2);
}

} // namespace eigenscope::model
