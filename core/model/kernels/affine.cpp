#include "core/model/kernels/affine.hpp"

#include "core/model/kernels/cpu/product.hpp"
#include "core/model/kernels/fused.hpp"

#include <ATen/ops/linear.h>
#include <ATen/ops/mm.h>

namespace eigenscope::model {
namespace {

/// The matrix, or a copy of it if it is stored neither by rows nor by columns.
at::Tensor by_rows_or_columns(const at::Tensor& matrix) {
    const bool fits = (matrix.stride(1) == 1 && matrix.stride(0) >= matrix.size(1)) ||
                      (matrix.stride(0) == 1 && matrix.stride(1) > 1);
    return fits ? matrix : matrix.new_empty(matrix.sizes()).copy_(matrix);
}

cpu::MatrixView view_of(const at::Tensor& matrix) {
    const bool by_columns = matrix.stride(1) != 1;
    return {array_of(matrix), matrix.size(0), matrix.size(1), matrix.stride(by_columns ? 1 : 0), by_columns};
}

/// Fills in the matrices of `product`, and computes it.
at::Tensor by_tiles(cpu::Product product, const at::Tensor& left, const at::Tensor& right, at::ScalarType type) {
    const std::array factors = {by_rows_or_columns(left), by_rows_or_columns(right)};
    auto result = left.new_empty({left.size(0), right.size(1)}, type);
    product.left = view_of(factors[0]);
    product.right = view_of(factors[1]);
    product.result = view_of(result);
    product.on_all_threads();
    return result;
}

/// How products are computed, which the backward pass must know too.
struct BackEnd {
    std::optional<cpu::Instructions> tiled;
    bool widened;

    /// left · right + bias, as `type`, which is that of the factors or float32.
    at::Tensor product(const at::Tensor& left, const at::Tensor& right, at::ScalarType type,
                       const std::optional<at::Tensor>& bias = {}) const {
        if (tiled) {
            return by_tiles({.instructions = *tiled, .bias = bias ? floats_in(*bias) : nullptr}, left, right, type);
        }
        if (widened) {
            // This emulates the bfloat16 instructions, whose products are exact, summed in float32 and rounded once.
            return at::linear(left.to(at::kFloat), right.t().to(at::kFloat), bias).to(type);
        }
        if (left.is_cuda() && type != left.scalar_type()) {
            // On a card that has bfloat16, cuBLAS can write its float32 sums as they are, which saves a pass.
            return at::mm(left, right, type);
        }
        return at::linear(left, right.t(), bias ? std::optional(bias->to(left.scalar_type())) : bias).to(type);
    }
};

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
        KeptKernel<BackEnd>::keep(context, back_end);
        return back_end.product(input, rounded.t(), input.scalar_type(), bias);
    }

    static Tensors backward(AutogradContext* context, const Tensors& gradients) {
        const auto saved = context->get_saved_variables();
        const auto& back_end = KeptKernel<BackEnd>::in(context);
        const auto heights = context->saved_data["heights"].toIntVector();
        const auto& gradient = gradients.front();
        Tensors results(heights.size() + 4);
        if (context->needs_input_grad(0)) {
            results[0] = back_end.product(gradient, saved[1], gradient.scalar_type());
        }
        if (saved[0].defined()) {
            std::ranges::move(back_end.product(gradient.t(), saved[0], at::kFloat).split_with_sizes(heights),
                              &results[1]);
        }
        if (context->saved_data["trains_bias"].toBool()) {
            results[heights.size() + 2] = gradient.sum(0, /*keepdim=*/false, at::kFloat);
        }
        return results;
    }
};

} // namespace

at::Tensor affine(const at::Tensor& input, const Factor& matrix, const at::Tensor& bias, const Compute& compute) {
    const BackEnd back_end{compute.tiled_products ? compute.fused : std::nullopt, compute.widened_products};
    return Affine::apply(input.to(compute.precision), at::TensorList(matrix.exact), matrix.rounded.detach(),
                         bias.defined() ? std::optional(bias) : std::nullopt, back_end);
}

at::Tensor affine_gelu(const at::Tensor& input, const Factor& matrix, const at::Tensor& bias, const Compute& compute) {
    return by_tiles({.instructions = compute.fused.value(), .bias = floats_in(bias), .applies_gelu = true},
                    input.to(compute.precision), matrix.rounded.t(), compute.precision);
}

} // namespace eigenscope::model
