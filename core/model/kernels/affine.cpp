#include "core/model/kernels/affine.hpp"

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/linear.h>
#include <torch/csrc/autograd/custom_function.h>

namespace eigenscope::model {
namespace {

/// left · rightᵀ + bias. This operator is LibTorch's only way into oneDNN's float32 product for ordinary tensors.
at::Tensor onednn_product(const at::Tensor& left, const at::Tensor& right, const std::optional<at::Tensor>& bias = {}) {
    static const auto product = c10::Dispatcher::singleton().findSchemaOrThrow("mkldnn::_linear_pointwise", "");
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    std::vector<c10::IValue> stack = {left, right, bias, "none", c10::List<std::optional<at::Scalar>>(), ""};
    product.callBoxed(stack);
    return stack.front().toTensor();
}

/// That operator has no derivative of its own.
struct OnednnAffine : torch::autograd::Function<OnednnAffine> {
    static at::Tensor forward(torch::autograd::AutogradContext* context, const at::Tensor& input,
                              const at::Tensor& weight, const std::optional<at::Tensor>& bias) {
        context->save_for_backward({input, weight});
        context->saved_data["has_bias"] = bias.has_value();
        return onednn_product(input, weight, bias);
    }

    static std::vector<at::Tensor> backward(torch::autograd::AutogradContext* context,
                                            const std::vector<at::Tensor>& gradients) {
        const auto saved = context->get_saved_variables();
        const auto& gradient = gradients.front();
        const bool bias_is_trained = context->saved_data["has_bias"].toBool() && context->needs_input_grad(2);
        return {context->needs_input_grad(0) ? onednn_product(gradient, saved[1].t()) : at::Tensor(),
                context->needs_input_grad(1) ? onednn_product(gradient.t(), saved[0].t()) : at::Tensor(),
                bias_is_trained ? gradient.sum(0) : at::Tensor()};
    }
};

} // namespace

at::Tensor affine(const at::Tensor& input, const at::Tensor& weight, const at::Tensor& bias, const Compute& compute) {
    const auto precision = compute.precision;
    const auto offset = bias.defined() ? std::optional(bias.to(precision)) : std::nullopt;
    if (compute.onednn_products && precision == at::kFloat) {
        return OnednnAffine::apply(input, weight, offset);
    }
    return at::linear(input.to(precision), weight.to(precision), offset);
}

} // namespace eigenscope::model
