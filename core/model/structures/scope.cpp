#include "core/model/structures/scope.hpp"

namespace eigenscope::model {

Scope Scope::operator/(std::string_view name) const {
    auto inner = *this;
    inner.prefix_.append(name).append(".");
    return inner;
}

Scope Scope::block(int index, int layers_below) const {
    return (*this / std::to_string(index)).in_layer(layers_below + index + 1);
}

Scope Scope::in_layer(int layer) const {
    auto changed = *this;
    changed.layer_ = layer;
    return changed;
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

Linear Scope::linear(std::string_view name, int inputs, int outputs, bool biased) const {
    auto& matrix = table(name, outputs, inputs);
    matrix.linear = true;
    matrix.stored_transposed = layer_ > 0 && names().transposed;
    return {.weight = &matrix, .bias = biased ? &(*this / name).weight("bias", {outputs}) : nullptr};
}

LayerNorm Scope::norm(std::string_view name, int width) const {
    const auto inner = *this / name;
    return {.gain = &inner.weight("weight", {width}),
            .bias = config_->blocks.norm_bias ? &inner.weight("bias", {width}) : nullptr,
            .epsilon = config_->norm_epsilon,
            .centres = !config_->blocks.rms_norm};
}

} // namespace eigenscope::model
