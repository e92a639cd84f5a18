#include "core/model/kernels/affine.hpp"

#include "core/model/kernels/fused.hpp"

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/linear.h>

namespace eigenscope::model {
namespace {

enum class Products { libtorch, onednn, widened };

Products back_end_of(const Compute& compute) {
    if (compute.precision == at::kFloat) {
        return compute.onednn_products ? Products::onednn : Products::libtorch;
    }
    return compute.widened_products ? Products::widened : Products::libtorch;
}

/// left · rightᵀ + bias.
at::Tensor product_by(Products back_end, const at::Tensor& left, const at::Tensor& right,
                      const std::optional<at::Tensor>& bias = {}) {
    if (back_end == Products::libtorch) {
        return at::linear(left, right, bias);
    }
    if (back_end == Products::widened) {
        // What the instructions do: exact products, summed in float32 and rounded once.
        const auto wide_bias = bias ? std::optional(bias->to(at::kFloat)) : bias;
        return at::linear(left.to(at::kFloat), right.to(at::kFloat), wide_bias).to(at::kBFloat16);
    }
    // This operator is LibTorch's only way into oneDNN's float32 product for ordinary tensors.
    static const auto product = c10::Dispatcher::singleton().findSchemaOrThrow("mkldnn::_linear_pointwise", "");
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    std::vector<c10::IValue> stack = {left, right, bias, "none", c10::List<std::optional<at::Scalar>>(), ""};
    product.callBoxed(stack);
    return stack.front().toTensor();
}

/// Multiplies by the rounded matrix, and gives the exact one its gradient.
struct Affine : torch::autograd::Function<Affine> {
    static at::Tensor forward(AutogradContext* context, const at::Tensor& input, const at::Tensor& exact,
                              const at::Tensor& rounded, const std::optional<at::Tensor>& bias, Products back_end) {
        // A frozen matrix's input need not be kept.
        context->save_for_backward({exact.requires_grad() ? input : at::Tensor(), rounded});
        context->saved_data["trains_bias"] = bias && bias->requires_grad();
        context->saved_data["back_end"] = static_cast<int>(back_end);
        return product_by(back_end, input, rounded, bias ? std::optional(bias->to(input.scalar_type())) : bias);
    }

    static Tensors backward(AutogradContext* context, const Tensors& gradients) {
        const auto saved = context->get_saved_variables();
        const auto back_end = static_cast<Products>(context->saved_data["back_end"].toInt());
        const auto& gradient = gradients.front();
        Tensors results(5);
        if (context->needs_input_grad(0)) {
            results[0] = product_by(back_end, gradient, saved[1].t());
        }
        if (context->needs_input_grad(1)) {
            results[1] = product_by(back_end, gradient.t(), saved[0].t()).to(at::kFloat);
        }
        if (context->saved_data["trains_bias"].toBool()) {
            results[3] = gradient.sum(0, /*keepdim=*/false, at::kFloat);
        }
        return results;
    }
};

} // namespace

at::Tensor affine(const at::Tensor& input, const Factor& matrix, const at::Tensor& bias, const Compute& compute) {
    return Affine::apply(input.to(compute.precision), matrix.exact, matrix.rounded.detach(),
                         bias.defined() ? std::optional(bias) : std::nullopt, back_end_of(compute));
}

} // namespace eigenscope::model
