#include "core/model/kernels/activate.hpp"

#include "core/model/kernels/cpu/gelu.hpp"
#include "core/model/kernels/fused.hpp"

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

at::Tensor activate(spec::Activation activation, const Unsummed& input, const Compute& compute) {
    if (!compute.fused || activation != spec::Activation::gelu) {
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

} // namespace eigenscope::model
