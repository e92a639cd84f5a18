#include "core/model/families/scope.hpp"

namespace eigenscope::model {

Scope Scope::operator/(std::string_view name) const {
    auto inner = *this;
    inner.prefix_.append(name).append(".");
    return inner;
}

Scope Scope::block(int index, int layers_below) const {
    auto inner = *this / std::to_string(index);
    inner.layer_ = layers_below + index + 1;
    return inner;
}

Scope Scope::with_role(Role role) const {
    auto changed = *this;
    changed.role_ = role;
    return changed;
}

Weight& Scope::weight(std::string_view name, spec::Shape shape) const {
    return weights_->emplace_back(
        Weight{.name = prefix_ + std::string(name), .shape = std::move(shape), .role = role_, .layer = layer_});
}

Weight& Scope::table(std::string_view name, int rows, int columns) const {
    return (*this / name).weight("weight", {rows, columns});
}

Linear Scope::linear(std::string_view name, int inputs, int outputs) const {
    auto layer = linear_without_bias(name, inputs, outputs);
    layer.bias = &(*this / name).weight("bias", {outputs});
    return layer;
}

Linear Scope::linear_without_bias(std::string_view name, int inputs, int outputs) const {
    auto& matrix = table(name, outputs, inputs);
    matrix.linear = true;
    return {.weight = &matrix};
}

Linear Scope::square(std::string_view name) const {
    return linear(name, config_->hidden_size, config_->hidden_size);
}

LayerNorm Scope::norm(std::string_view name, int width) const {
    const auto inner = *this / name;
    return {.gain = &inner.weight("weight", {width}),
            .bias = &inner.weight("bias", {width}),
            .epsilon = config_->norm_epsilon};
}

std::unique_ptr<SeparateProjections> Scope::projections(std::string_view query, std::string_view key,
                                                        std::string_view value) const {
    auto layers = std::make_unique<SeparateProjections>();
    layers->query = square(query);
    layers->key = square(key);
    layers->value = square(value);
    return layers;
}

Attention Scope::attention(std::unique_ptr<Projections> inputs, std::string_view output,
                           std::string_view norm_name) const {
    return {.projections = std::move(inputs),
            .output = square(output),
            .norm = norm(norm_name),
            .options = {.heads = config_->heads, .dropout = config_->dropout.attention},
            .output_dropout = config_->dropout.hidden};
}

FeedForward Scope::feed_forward(std::string_view up, std::string_view down, std::string_view norm_name,
                                int width) const {
    return {.up = linear(up, config_->hidden_size, width),
            .activation = config_->activation,
            .down = linear(down, width, config_->hidden_size),
            .norm = norm(norm_name),
            .output_dropout = config_->dropout.hidden};
}

std::optional<Head> Scope::head(std::string_view dense, std::string_view output, double input_dropout,
                                Role dense_role) const {
    if (classes_ == 0) {
        return std::nullopt;
    }
    return Head{.dense = with_role(dense_role).square(dense),
                .activation = config_->head_activation,
                .output = with_role(Role::head).linear(output, config_->hidden_size, classes_),
                .input_dropout = input_dropout,
                .output_dropout = config_->dropout.head_output};
}

} // namespace eigenscope::model
