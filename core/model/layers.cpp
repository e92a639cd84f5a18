#include "core/model/layers.hpp"

#include "core/model/kernels/normalise.hpp"

#include <ATen/core/grad_mode.h>

namespace eigenscope::model {
namespace {

Factor factor_of(const Weight& weight, const Compute& compute) {
    return {weight.value, weight.value_in(compute.precision)};
}

Factor factor_of(const Linear& layer, const Compute& compute) {
    const auto& weight = *layer.weight;
    const bool perturbed = weight.perturb && at::GradMode::is_enabled();
    if (!perturbed && !layer.reweigh) {
        return factor_of(weight, compute);
    }
    auto matrix = perturbed ? weight.perturb(weight.value) : weight.value;
    matrix = layer.reweigh ? layer.reweigh(matrix) : matrix;
    return {matrix, matrix.to(compute.precision)};
}

at::Tensor through(const Linear& layer, const at::Tensor& input, const at::Tensor& bias, const Compute& compute) {
    auto output = affine(input, factor_of(layer, compute), bias, compute);
    if (const auto& update = layer.low_rank) {
        const auto narrow = affine(input, factor_of(*update->down, compute), {}, compute);
        output = output.add(affine(narrow, factor_of(*update->up, compute), {}, compute), update->scale);
    }
    return output;
}

NormFactors factors_of(const LayerNorm& norm) {
    return {norm.gain->value, norm.bias != nullptr ? norm.bias->value : at::Tensor(), norm.epsilon, norm.centres};
}

} // namespace

at::Tensor Linear::operator()(const at::Tensor& input, const Compute& compute) const {
    return through(*this, input, bias != nullptr ? bias->value : at::Tensor(), compute);
}

Unsummed Linear::unsummed(const at::Tensor& input, const Compute& compute) const {
    return {through(*this, input, {}, compute), bias != nullptr ? bias->value : at::Tensor()};
}

at::Tensor Linear::merged() const {
    const auto matrix = reweigh ? reweigh(weight->value) : weight->value;
    return low_rank ? matrix.add(low_rank->up->value.mm(low_rank->down->value), low_rank->scale) : matrix;
}

at::Tensor LayerNorm::operator()(const at::Tensor& input) const {
    return normalise(input, factors_of(*this));
}

at::Tensor LayerNorm::in_precision(const at::Tensor& input, at::ScalarType precision, const Compute& compute) const {
    return normalise(input, factors_of(*this), precision, compute);
}

at::Tensor LayerNorm::of_sum(const at::Tensor& residual, const Unsummed& branch, double dropout,
                             const Pass& pass) const {
    return add_and_normalise(residual, branch, dropout, factors_of(*this), pass);
}

at::Tensor Head::hidden(const at::Tensor& pooled) const {
    const auto activated = dense ? activate(activation, (*dense)(pooled, {.device = pooled.device()})) : pooled;
    return norm ? (*norm)(activated) : activated;
}

at::Tensor Head::operator()(const at::Tensor& pooled, Dropout& dropout) const {
    const auto features = hidden(dropout(pooled, input_dropout));
    return output(dropout(features, output_dropout), {.device = pooled.device()});
}

} // namespace eigenscope::model
