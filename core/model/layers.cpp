#include "core/model/layers.hpp"

#include "core/model/kernels/normalise.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>

#include <algorithm>

namespace eigenscope::model {
namespace {

bool uses_stored_matrix(const Linear* layer) {
    return !layer->reweigh && !(layer->weight->perturb && at::GradMode::is_enabled());
}

Factor factor_of(const Weight& weight, const Compute& compute) {
    return {{weight.value}, weight.value_in(compute.precision)};
}

Factor factor_of(const Linear& layer, const Compute& compute) {
    const auto& weight = *layer.weight;
    if (uses_stored_matrix(&layer)) {
        return factor_of(weight, compute);
    }
    auto matrix = weight.perturb && at::GradMode::is_enabled() ? weight.perturb(weight.value) : weight.value;
    matrix = layer.reweigh ? layer.reweigh(matrix) : matrix;
    return {{matrix}, matrix.to(compute.precision)};
}

at::Tensor with_low_rank(const Linear& layer, const at::Tensor& input, const at::Tensor& output,
                         const Compute& compute) {
    const auto& update = layer.low_rank;
    if (!update) {
        return output;
    }
    const auto narrow = affine(input, factor_of(*update->down, compute), {}, compute);
    return output.add(affine(narrow, factor_of(*update->up, compute), {}, compute), update->scale);
}

at::Tensor through(const Linear& layer, const at::Tensor& input, const at::Tensor& bias, const Compute& compute) {
    return with_low_rank(layer, input, affine(input, factor_of(layer, compute), bias, compute), compute);
}

/// Stacks the matrices vertically, and makes each of them a view of the result.
at::Tensor stack_in_place(const std::vector<at::Tensor>& matrices) {
    const at::NoGradGuard no_gradients;
    auto stacked = at::cat(matrices);
    for (std::int64_t row = 0; const auto& matrix : matrices) {
        matrix.set_data(stacked.narrow(0, row, matrix.size(0)));
        row += matrix.size(0);
    }
    return stacked;
}

NormFactors factors_of(const LayerNorm& norm) {
    return {norm.gain->value, norm.bias != nullptr ? norm.bias->value : at::Tensor(), norm.epsilon, norm.centres};
}

} // namespace

at::Tensor Linear::operator()(const at::Tensor& input, const Compute& compute) const {
    return through(*this, input, bias != nullptr ? bias->value : at::Tensor(), compute);
}

WithoutBias Linear::unsummed(const at::Tensor& input, const Compute& compute) const {
    return {through(*this, input, {}, compute), bias != nullptr ? bias->value : at::Tensor()};
}

at::Tensor Linear::activated(spec::Activation activation, const at::Tensor& input, const Compute& compute) const {
    const bool is_biased_gelu = activation == spec::Activation::gelu && bias != nullptr && !low_rank;
    if (is_biased_gelu && compute.tiled_products && !at::GradMode::is_enabled()) {
        return affine_gelu(input, factor_of(*this, compute), bias->value, compute);
    }
    return activate(activation, unsummed(input, compute), compute);
}

at::Tensor Linear::merged() const {
    const auto matrix = reweigh ? reweigh(weight->value) : weight->value;
    return low_rank ? matrix.add(low_rank->up->value.mm(low_rank->down->value), low_rank->scale) : matrix;
}

std::vector<at::Tensor> StackedLinear::operator()(std::span<const Linear* const> layers, std::size_t first,
                                                  const at::Tensor& input, const Compute& compute) const {
    const auto wanted = layers.subspan(first);
    std::vector<at::Tensor> outputs;
    if (!std::ranges::all_of(layers, uses_stored_matrix)) {
        std::ranges::transform(wanted, std::back_inserter(outputs),
                               [&](const Linear* layer) { return (*layer)(input, compute); });
        return outputs;
    }
    std::vector<at::Tensor> rounded;
    std::ranges::transform(layers, std::back_inserter(rounded),
                           [&](const Linear* layer) { return layer->weight->value_in(compute.precision); });
    if (!matrices_.defined() ||
        !std::ranges::all_of(rounded, [&](const at::Tensor& matrix) { return matrix.is_alias_of(matrices_); })) {
        matrices_ = stack_in_place(rounded);
    }

    Factor factor{.rounded = matrices_.slice(0, rounded[first].storage_offset() / matrices_.size(1))};
    std::vector<at::Tensor> biases;
    std::vector<std::int64_t> widths;
    for (const auto* layer : wanted) {
        factor.exact.push_back(layer->weight->value);
        widths.push_back(layer->weight->shape.front());
        if (layer->bias != nullptr) {
            biases.push_back(layer->bias->value);
        }
    }
    outputs =
        affine(input, factor, biases.empty() ? at::Tensor() : at::cat(biases), compute).split_with_sizes(widths, 1);
    for (std::size_t index = 0; index < wanted.size(); ++index) {
        outputs[index] = with_low_rank(*wanted[index], input, outputs[index], compute);
    }
    return outputs;
}

at::Tensor LayerNorm::operator()(const at::Tensor& input) const {
    return normalise(input, factors_of(*this));
}

at::Tensor LayerNorm::in_precision(const at::Tensor& input, at::ScalarType precision, const Compute& compute) const {
    return normalise(input, factors_of(*this), precision, compute);
}

at::Tensor LayerNorm::of_sum(const at::Tensor& residual, const WithoutBias& branch, double dropout,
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
