#include "core/model/layers.hpp"

#include "core/model/kernels/affine.hpp"

#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/silu.h>

namespace eigenscope::model {

at::Tensor activate(spec::Activation activation, const at::Tensor& input) {
    switch (activation) {
    case spec::Activation::gelu:
        return at::gelu(input);
    case spec::Activation::gelu_tanh:
        return at::gelu(input, "tanh");
    case spec::Activation::relu:
        return input.relu();
    case spec::Activation::silu:
        return at::silu(input);
    case spec::Activation::tanh:
        return input.tanh();
    }
    throw std::logic_error("unknown activation");
}

at::Tensor Linear::operator()(const at::Tensor& input, const Compute& compute) const {
    auto output = affine(input, reweigh ? reweigh(weight->value) : weight->value,
                         bias != nullptr ? bias->value : at::Tensor(), compute);
    if (low_rank) {
        const auto narrow = affine(input, low_rank->down->value, {}, compute);
        output = output.add(affine(narrow, low_rank->up->value, {}, compute), low_rank->scale);
    }
    return output;
}

at::Tensor Linear::merged() const {
    const auto matrix = reweigh ? reweigh(weight->value) : weight->value;
    return low_rank ? matrix.add(low_rank->up->value.mm(low_rank->down->value), low_rank->scale) : matrix;
}

at::Tensor LayerNorm::operator()(const at::Tensor& input) const {
    return at::layer_norm(input.to(at::kFloat), gain->shape, gain->value, bias->value, epsilon);
}

at::Tensor Head::operator()(const at::Tensor& cls, Dropout& dropout) const {
    const Compute exact{.device = cls.device()};
    const auto hidden = activate(activation, dense(dropout(cls, input_dropout), exact));
    return output(dropout(hidden, output_dropout), exact);
}

} // namespace eigenscope::model
