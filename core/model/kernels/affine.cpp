#include "core/model/kernels/affine.hpp"

#include "core/model/kernels/fused.hpp"

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/mm.h>

namespace eigenscope::model {
namespace {

enum class BackEnd { libtorch, onednn, widened };

BackEnd back_end_of(const Compute& compute, std::int64_t tokens) {
    if (compute.precision == at::kFloat) {
        return tokens < compute.onednn_below_tokens ? BackEnd::onednn : BackEnd::libtorch;
    }
    return compute.widened_products ? BackEnd::widened : BackEnd::libtorch;
}

/// left · rightᵀ + bias.
at::Tensor product_by(BackEnd back_end, const at::Tensor& left, const at::Tensor& right,
                      const std::optional<at::Tensor>& bias = {}) {
    if (back_end == BackEnd::libtorch) {
        return at::linear(left, right, bias);
    }
    if (back_end == BackEnd::widened) {
        // This emulates the bfloat16 instructions, whose products are exact, summed in float32 and rounded once.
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

/// gradientᵀ · input, in float32.
at::Tensor matrix_gradient(BackEnd back_end, const at::Tensor& gradient, const at::Tensor& input) {
    if (back_end == BackEnd::libtorch && gradient.is_cuda() && gradient.scalar_type() == at::kBFloat16) {
        // On a card that has bfloat16, cuBLAS can write its float32 sums as they are, which saves a pass.
        return at::mm(gradient.t(), input, at::kFloat);
    }
    return product_by(back_end, gradient.t(), input.t()).to(at::kFloat);
}

/// Multiplies by the rounded matrix, and sends the gradients to the float32 matrices.
struct Affine : torch::autograd::Function<Affine> {
    static at::Tensor forward(AutogradContext* context, const at::Tensor& input, at::TensorList exact,
                              const at::Tensor& rounded, const std::optional<at::Tensor>& bias, BackEnd back_end) {
        std::vector<std::int64_t> heights;
        std::ranges::transform(exact, std::back_inserter(heights), [](const auto& matrix) { return matrix.size(0); });
        // A frozen matrix's input need not be kept.
        const bool is_trained = std::ranges::any_of(exact, &at::Tensor::requires_grad);
        context->save_for_backward({is_trained ? input : at::Tensor(), rounded});
        context->saved_data["heights"] = heights;
        context->saved_data["trains_bias"] = bias && bias->requires_grad();
        context->saved_data["back_end"] = static_cast<int>(back_end);
        return product_by(back_end, input, rounded, bias ? std::optional(bias->to(input.scalar_type())) : bias);
    }

    static Tensors backward(AutogradContext* context, const Tensors& gradients) {
        const auto saved = context->get_saved_variables();
        const auto back_end = static_cast<BackEnd>(context->saved_data["back_end"].toInt());
        const auto heights = context->saved_data["heights"].toIntVector();
        const auto& gradient = gradients.front();
        Tensors results(heights.size() + 4);
        if (context->needs_input_grad(0)) {
            results[0] = product_by(back_end, gradient, saved[1].t());
        }
        if (saved[0].defined()) {
            std::ranges::move(matrix_gradient(back_end, gradient, saved[0]).split_with_sizes(heights), &results[1]);
        }
        if (context->saved_data["trains_bias"].toBool()) {
            results[heights.size() + 2] = gradient.sum(0, /*keepdim=*/false, at::kFloat);
        }
        return results;
    }
};

} // namespace

at::Tensor affine(const at::Tensor& input, const Factor& matrix, const at::Tensor& bias, const Compute& compute) {
    return Affine::apply(input.to(compute.precision), at::TensorList(matrix.exact), matrix.rounded.detach(),
                         bias.defined() ? std::optional(bias) : std::nullopt, back_end_of(compute, input.size(0)));
}

} // namespace eigenscope::model
