#include "core/model/block.hpp"

#include "core/model/positions.hpp"

#include <array>
#include <cmath>

namespace eigenscope::model {
namespace {

at::Tensor within_heads(const std::optional<LayerNorm>& norm, const at::Tensor& states, const Compute& compute) {
    return norm ? norm->in_precision(states.reshape({-1, norm->gain->shape.front()}), compute.precision, compute)
                      .view_as(states)
                : states;
}

} // namespace

AttentionInputs SeparateProjections::project(const at::Tensor& queries, const at::Tensor& context, std::int64_t heads,
                                             const Pass& pass) const {
    const auto& compute = pass.compute;
    const bool all_ask = queries.is_same(context);
    auto parts = together(std::array{&query, &key, &value}, all_ask ? 0 : 1, context.to(compute.precision), compute);
    if (!all_ask) {
        parts.insert(parts.begin(), query(queries, compute));
    }
    return {.query = within_heads(query_norm, parts[0], compute),
            .key = within_heads(key_norm, parts[1], compute),
            .value = parts[2],
            .scale = std::sqrt(static_cast<double>(heads) / query.weight->shape.front())};
}

AttentionInputs JointProjections::project(const at::Tensor& queries, const at::Tensor& context, std::int64_t heads,
                                          const Pass& pass) const {
    const auto parts = joint(context, pass.compute).chunk(3, 1);
    return {.query = queries.is_same(context) ? parts[0] : pass.packing.read(parts[0]),
            .key = parts[1],
            .value = parts[2],
            .scale = std::sqrt(static_cast<double>(heads) / context.size(1))};
}

at::Tensor Residual::branch_input(const at::Tensor& states, const Compute& compute) const {
    return norm_first && norm ? norm->in_precision(states, compute.precision, compute) : states;
}

at::Tensor Residual::sum(const at::Tensor& states, const Linear& last, const at::Tensor& hidden,
                         const Pass& pass) const {
    if (norm_first) {
        return states.add(pass.dropout(last(hidden, pass.compute), dropout));
    }
    return norm->of_sum(states, last.unsummed(hidden, pass.compute), dropout, pass);
}

at::Tensor Attention::operator()(const at::Tensor& queries, const at::Tensor& context, const Pass& pass) const {
    const auto seen = residual.branch_input(context, pass.compute);
    const auto asking = queries.is_same(context) ? seen : residual.branch_input(queries, pass.compute);
    auto inputs = projections->project(asking, seen, options.heads, pass);
    if (prefix != nullptr) {
        const auto width = inputs.key.size(1);
        inputs.prefix_key = prefix->value.narrow(1, prefix_column, width);
        inputs.prefix_value = prefix->value.narrow(1, prefix_column + width, width);
    }
    if (distance_bias != nullptr) {
        inputs.distance_bias = bias_by_distance(*distance_bias, buckets, pass);
    }
    return residual.sum(queries, output, attend(inputs, options, pass), pass);
}

at::Tensor FeedForward::operator()(const at::Tensor& states, const Pass& pass) const {
    const auto& compute = pass.compute;
    const auto input = residual.branch_input(states, compute);
    const auto hidden =
        gated ? gate(activation, up(input, compute), gated_up ? (*gated_up)(input, compute) : at::Tensor(), compute)
              : up.activated(activation, input, compute);
    return residual.sum(states, down, pass.dropout(hidden, activation_dropout), pass);
}

at::Tensor Block::operator()(const at::Tensor& wanted, const at::Tensor& input, const at::Tensor& encoded,
                             const Pass& pass) const {
    auto states = attention(wanted, input, pass);
    if (cross_attention) {
        states = (*cross_attention)(states, encoded, pass);
    }
    states = feed_forward(states, pass);
    return finish ? finish(input, states, pass) : states;
}

} // namespace eigenscope::model
