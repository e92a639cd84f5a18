#include "core/model/block.hpp"

#include <cmath>

namespace eigenscope::model {

AttentionInputs SeparateProjections::project(const at::Tensor& queries, const at::Tensor& context, std::int64_t heads,
                                             const Pass& pass) const {
    const auto rounded = context.to(pass.compute.precision);
    return {.query = query(queries.is_same(context) ? rounded : queries, pass.compute),
            .key = key(rounded, pass.compute),
            .value = value(rounded, pass.compute),
            .scale = std::sqrt(static_cast<double>(heads) / context.size(1))};
}

at::Tensor Attention::operator()(const at::Tensor& queries, const at::Tensor& context, const Pass& pass) const {
    auto inputs = projections->project(queries, context, options.heads, pass);
    if (prefix != nullptr) {
        const auto width = context.size(1);
        inputs.prefix_key = prefix->value.narrow(1, prefix_column, width);
        inputs.prefix_value = prefix->value.narrow(1, prefix_column + width, width);
    }
    const auto mixed = attend(inputs, options, pass);
    return norm.of_sum(queries, output.unsummed(mixed, pass.compute), output_dropout, pass);
}

at::Tensor FeedForward::operator()(const at::Tensor& input, const Pass& pass) const {
    const auto& compute = pass.compute;
    const auto hidden = pass.dropout(activate(activation, up.unsummed(input, compute), compute), activation_dropout);
    return norm.of_sum(input, down.unsummed(hidden, compute), output_dropout, pass);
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
