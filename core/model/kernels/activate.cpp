#include "core/model/kernels/activate.hpp"

#include "core/model/kernels/cpu/gate.hpp"
#include "core/model/kernels/cpu/gelu.hpp"
#include "core/model/kernels/fused.hpp"
#include "core/model/kernels/gpu/layers.hpp"

#include <ATen/ops/empty_like.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/silu.h>

namespace eigenscope::model {
namespace {

struct FusedGelu : torch::autograd::Function<FusedGelu> {
    static at::Tensor forward(AutogradContext* context, const at::Tensor& product, const at::Tensor& bias,
                              const cpu::Gelu& kernel) {
        context->save_for_backward({product, bias});
        KeptKernel<cpu::Gelu>::keep(context, kernel);
        auto output = at::empty_like(product);
        kernel.forward(array_of(output));
        return output;
    }

    static Tensors backward(AutogradContext* context, const Tensors& gradients) {
        const auto& kernel = KeptKernel<cpu::Gelu>::in(context);
        const auto saved = context->get_saved_variables();
        const auto product_gradient = at::empty_like(saved[0]);
        const auto sums = saved[1].new_zeros({cpu::groups_in(kernel.rows), kernel.width});
        kernel.backward(array_of(gradients.front().contiguous()), array_of(product_gradient), floats_in(sums));
        return {product_gradient, sums.sum(0), {}};
    }
};

struct FusedGate : torch::autograd::Function<FusedGate> {
    static at::Tensor forward(AutogradContext* context, const at::Tensor& input,
                              const std::optional<at::Tensor>& factor, const cpu::Gate& kernel) {
        context->save_for_backward({input, factor.value_or(input)});
        KeptKernel<cpu::Gate>::keep(context, kernel);
        auto output = input.new_empty({kernel.rows, kernel.width});
        kernel.forward({array_of(input), array_of(factor.value_or(input))}, array_of(output));
        return output;
    }

    static Tensors backward(AutogradContext* context, const Tensors& gradients) {
        const auto& kernel = KeptKernel<cpu::Gate>::in(context);
        const auto saved = context->get_saved_variables();
        const auto input = at::empty_like(saved[0]);
        const auto factor = kernel.is_joint ? input : at::empty_like(saved[1]);
        kernel.backward({array_of(saved[0]), array_of(saved[1])}, array_of(gradients.front().contiguous()),
                        {array_of(input), array_of(factor)});
        return {input, kernel.is_joint ? at::Tensor() : factor, {}};
    }
};

} // namespace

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

at::Tensor activate(spec::Activation activation, const WithoutBias& input, const Compute& compute) {
    const bool is_biased_gelu = activation == spec::Activation::gelu && input.bias.defined();
    if (is_biased_gelu && compute.gpu_kernels != nullptr) {
        return gpu::gelu(*compute.gpu_kernels, input);
    }
    if (!is_biased_gelu || !compute.fused) {
        return activate(activation, input.sum());
    }
    auto product = input.product.contiguous();
    const cpu::Gelu kernel{*compute.fused, product.size(0), product.size(1), array_of(product), floats_in(input.bias)};
    if (is_recorded({product, input.bias})) {
        return FusedGelu::apply(product, input.bias, kernel);
    }
    kernel.forward(array_of(product));
    return product;
}

at::Tensor gate(spec::Activation activation, const at::Tensor& input, const at::Tensor& factor,
                const Compute& compute) {
    const bool is_joint = !factor.defined();
    const bool is_silu = activation == spec::Activation::silu;
    if (!compute.fused || (!is_silu && activation != spec::Activation::gelu)) {
        const auto halves = is_joint ? input.chunk(2, 1) : Tensors{input, factor};
        return activate(activation, halves[0]).mul(halves[1]);
    }
    const cpu::Gate kernel{*compute.fused, input.size(0), input.size(1) / (is_joint ? 2 : 1), is_silu, is_joint};
    return FusedGate::apply(input.contiguous(), is_joint ? std::nullopt : std::optional(factor.contiguous()), kernel);
}

} // namespace eigenscope::model
