#include "core/model/kernels/attend_packed.hpp"

#include "core/model/kernels/cpu/attention.hpp"
#include "core/model/kernels/fused.hpp"

#include <ATen/ops/_flash_attention_forward.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/ones.h>

namespace eigenscope::model {
namespace {

cpu::Attention::Columns columns_of(const at::Tensor& packed) {
    return {array_of(packed), packed.stride(0)};
}

cpu::Attention::Arrays arrays_of(const Tensors& tensors) {
    return {columns_of(tensors[0]), columns_of(tensors[1]), columns_of(tensors[2])};
}

/// What a forward pass needs besides the tensors that take gradients.
struct AttentionPlan {
    cpu::Attention kernel;
    /// Owns the memory that the kernel's `turns` point to.
    at::Tensor turns;
    /// The number of attention probabilities to keep, which is 0 if no backward pass follows.
    std::int64_t share_count = 0;
};

struct FusedAttention : torch::autograd::Function<FusedAttention> {
    static at::Tensor forward(AutogradContext* context, const at::Tensor& query, const at::Tensor& key,
                              const at::Tensor& value, const std::optional<at::Tensor>& bias,
                              const AttentionPlan& plan) {
        const auto& [kernel, turns, share_count] = plan;
        const auto shares = share_count > 0 ? query.new_empty({share_count}, at::kFloat) : at::Tensor();
        auto output = at::empty_like(query);
        kernel.forward(arrays_of({query, key, value}), columns_of(output), floats_in(shares));
        context->save_for_backward({query, key, value, shares, bias.value_or(at::Tensor()), turns});
        KeptKernel<cpu::Attention>::keep(context, kernel);
        return output;
    }

    static Tensors backward(AutogradContext* context, const Tensors& gradients) {
        const auto& kernel = KeptKernel<cpu::Attention>::in(context);
        const auto saved = context->get_saved_variables();
        const auto& bias = saved[4];
        const auto bias_sums =
            bias.defined() ? bias.new_zeros({std::ssize(kernel.rows), bias.size(0), bias.size(1)}) : at::Tensor();
        Tensors results = {at::empty_like(saved[0]), at::empty_like(saved[1]), at::empty_like(saved[2]), {}, {}};
        kernel.backward(arrays_of(saved), floats_in(saved[3]), columns_of(gradients.front().contiguous()),
                        arrays_of(results), floats_in(bias_sums));
        results[3] = bias.defined() ? bias_sums.sum(0) : at::Tensor();
        return results;
    }
};

} // namespace

at::Tensor attend_fused(const AttentionInputs& inputs, const AttentionOptions& options, const Pass& pass) {
    const bool single_queries = inputs.query.size(0) != pass.packing.tokens();
    const auto head_size = inputs.query.size(1) / options.heads;
    const auto longest = pass.packing.longest();
    const auto turns =
        options.frequencies.empty() ? std::nullopt : std::optional(rotary_turns(options, longest, pass.compute));
    const auto bias = inputs.distance_bias.defined() ? std::optional(inputs.distance_bias.contiguous()) : std::nullopt;
    cpu::Attention kernel{.instructions = *pass.compute.fused,
                          .head_size = head_size,
                          .heads = options.heads,
                          .key_heads = inputs.key.size(1) / head_size,
                          .scale = static_cast<float>(inputs.scale),
                          .causal = options.causal,
                          .window = options.window,
                          .longest = longest,
                          .turns = turns ? floats_in(*turns) : nullptr,
                          .distance_bias = bias ? floats_in(*bias) : nullptr};
    cpu::Attention::Row row{};
    for (const auto length : pass.packing.lengths()) {
        row.queries = single_queries ? 1 : length;
        row.keys = length;
        row.mask = pass.dropout.next_mask(options.dropout);
        kernel.rows.push_back(row);
        row.first_query += row.queries;
        row.first_key += row.keys;
        row.first_share += row.kept_shares(options.heads);
    }
    const bool recorded = is_recorded({inputs.query, inputs.key, inputs.value, inputs.distance_bias});
    return FusedAttention::apply(
        inputs.query, inputs.key, inputs.value, bias,
        AttentionPlan{std::move(kernel), turns.value_or(at::Tensor()), recorded ? row.first_share : 0});
}

bool suits_flash_attention(std::int64_t head_width) {
    // Wider heads have no backward pass on some cards.
    return head_width % 8 == 0 && head_width <= 128;
}

bool has_flash_attention(at::Device device) {
    const Compute compute{.device = device, .precision = at::kBFloat16};
    const Packing packing({2, 3}, ReadToken::first, compute);
    Dropout off;
    const at::AutoGradMode with_gradients(true);
    const auto ones =
        at::ones({5, 3 * 64}, at::dtype(at::kBFloat16).device(device)).set_requires_grad(true).chunk(3, 1);
    try {
        const auto mixed = attend_flash({ones[0], ones[1], ones[2]}, {}, {compute, packing, off});
        mixed.sum().backward();
        return mixed.allclose(ones[2], /*rtol=*/0.01);
    } catch (const c10::OutOfMemoryError&) {
        throw;
    } catch (const c10::Error&) {
        return false;
    }
}

at::Tensor attend_flash(const AttentionInputs& inputs, const AttentionOptions& options, const Pass& pass) {
    const auto& packing = pass.packing;
    const bool single_queries = inputs.query.size(0) != packing.tokens();
    const auto by_head = [&](const at::Tensor& packed) { return packed.unflatten(1, {options.heads, -1}); };
    const auto& starts = packing.starts();
    const bool has_window = options.window > 0 && options.window < packing.longest();
    // How many places a query sees to its left and to its right.
    const auto left = has_window ? std::optional(options.window - 1) : std::nullopt;
    const auto right = has_window && options.causal ? 0 : left;
    const auto results = at::_flash_attention_forward(
        by_head(inputs.query), by_head(inputs.key), by_head(inputs.value),
        single_queries ? at::arange(packing.rows() + 1, starts.options()) : starts, starts,
        single_queries ? 1 : packing.longest(), packing.longest(), pass.dropout.is_on() ? options.dropout : 0,
        options.causal && !single_queries, /*return_debug_mask=*/false, inputs.scale, left, right);
    return std::get<0>(results).flatten(1);
}

} // namespace eigenscope::model
