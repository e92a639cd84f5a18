#include "core/model/kernels/normalise.hpp"

#include "core/model/kernels/cpu/norm.hpp"
#include "core/model/kernels/fused.hpp"
#include "core/model/kernels/gpu/layers.hpp"

#include <ATen/ops/empty_like.h>
#include <ATen/ops/native_layer_norm.h>

namespace eigenscope::model {
namespace {

struct NormSettings {
    cpu::Instructions instructions;
    cpu::Mask mask;
    float epsilon;
    bool recorded;
};

struct FusedNorm : torch::autograd::Function<FusedNorm> {
    static at::Tensor forward(AutogradContext* context, const at::Tensor& residual, const at::Tensor& product,
                              const at::Tensor& bias, const at::Tensor& gain, const at::Tensor& shift,
                              const NormSettings& settings) {
        const auto normalised = settings.recorded ? at::empty_like(residual) : at::Tensor();
        const auto inverse_deviations = settings.recorded ? residual.new_empty({residual.size(0)}) : at::Tensor();
        const cpu::AddAndNorm kernel{.instructions = settings.instructions,
                                     .rows = residual.size(0),
                                     .width = residual.size(1),
                                     .mask = settings.mask,
                                     .gain = floats_in(gain),
                                     .normalised = floats_in(normalised),
                                     .inverse_deviations = floats_in(inverse_deviations)};
        auto output = at::empty_like(residual);
        kernel.forward({floats_in(residual), array_of(product), floats_in(bias), floats_in(shift), settings.epsilon},
                       floats_in(output));
        context->save_for_backward({normalised, inverse_deviations, gain});
        context->saved_data["precision"] = product.scalar_type();
        KeptKernel<cpu::AddAndNorm>::keep(context, kernel);
        return output;
    }

    static Tensors backward(AutogradContext* context, const Tensors& gradients) {
        const auto& kernel = KeptKernel<cpu::AddAndNorm>::in(context);
        const auto saved = context->get_saved_variables();
        const auto residual = at::empty_like(saved[0]);
        const auto product = at::empty_like(saved[0], context->saved_data["precision"].toScalarType());
        const auto groups = residual.new_zeros({cpu::groups_in(kernel.rows), 3, kernel.width});
        kernel.backward(array_of(gradients.front().contiguous()),
                        {floats_in(residual), array_of(product), floats_in(groups)});
        const auto sums = groups.sum(0);
        return {residual, product, sums[0], sums[1], sums[2], {}};
    }
};

struct FusedLeadingNorm : torch::autograd::Function<FusedLeadingNorm> {
    static at::Tensor forward(AutogradContext* context, const at::Tensor& input, const at::Tensor& gain,
                              const std::optional<at::Tensor>& shift, cpu::Norm kernel, float epsilon,
                              at::ScalarType precision) {
        const auto moments = gain.new_empty({kernel.rows, 2});
        kernel.moments = floats_in(moments);
        auto output = at::empty_like(input, precision);
        kernel.forward(shift ? floats_in(*shift) : nullptr, epsilon, array_of(output));
        context->save_for_backward({input, gain, moments});
        context->saved_data["shifts"] = shift.has_value();
        KeptKernel<cpu::Norm>::keep(context, kernel);
        return output;
    }

    static Tensors backward(AutogradContext* context, const Tensors& gradients) {
        const auto& kernel = KeptKernel<cpu::Norm>::in(context);
        const auto saved = context->get_saved_variables();
        const auto input = at::empty_like(saved[0]);
        const auto groups = saved[1].new_zeros({cpu::groups_in(kernel.rows), 2, kernel.width});
        kernel.backward(array_of(gradients.front().contiguous()), array_of(input), floats_in(groups));
        const auto sums = groups.sum(0);
        return {input, sums[0], context->saved_data["shifts"].toBool() ? sums[1] : at::Tensor(), {}, {}, {}};
    }
};

} // namespace

at::Tensor normalise(const at::Tensor& input, const NormFactors& norm) {
    const auto exact = input.to(at::kFloat);
    // Where a row's squares overflow, its inverse deviation is 0, and a row of zeros would hide that training has
    // diverged. The quotient is NaN there, and exactly 1 elsewhere.
    const auto one_or_nan = [](const at::Tensor& inverse) { return inverse.detach().div(inverse.detach()); };
    if (norm.centres) {
        const auto [output, mean, inverse] =
            at::native_layer_norm(exact, norm.gain.sizes(), norm.gain, norm.shift, norm.epsilon);
        return output.mul(one_or_nan(inverse));
    }
    const auto inverse = exact.square().mean(-1, /*keepdim=*/true).add(norm.epsilon).rsqrt();
    const auto scaled = exact.mul(inverse.mul(one_or_nan(inverse))).mul(norm.gain);
    return norm.shift.defined() ? scaled.add(norm.shift) : scaled;
}

at::Tensor normalise(const at::Tensor& input, const NormFactors& norm, at::ScalarType precision,
                     const Compute& compute) {
    if (compute.gpu_kernels != nullptr && gpu::can_normalise(input.size(1))) {
        return gpu::normalise(*compute.gpu_kernels, input, {}, {}, norm, precision);
    }
    if (!compute.fused) {
        return normalise(input, norm).to(precision);
    }
    const auto rows = input.contiguous();
    const cpu::Norm kernel{*compute.fused, rows.size(0),         rows.size(1),
                           array_of(rows), floats_in(norm.gain), norm.centres};
    return FusedLeadingNorm::apply(rows, norm.gain, norm.shift.defined() ? std::optional(norm.shift) : std::nullopt,
                                   kernel, static_cast<float>(norm.epsilon), precision);
}

at::Tensor add_and_normalise(const at::Tensor& residual, const WithoutBias& branch, double dropout,
                             const NormFactors& norm, const Pass& pass) {
    if (const auto* program = pass.compute.gpu_kernels; program != nullptr && gpu::can_normalise(residual.size(1))) {
        return gpu::normalise(*program, residual, branch, pass.dropout.next_keyed_mask(dropout), norm, at::kFloat);
    }
    if (!pass.compute.fused || !norm.centres || !norm.shift.defined() || !branch.bias.defined()) {
        return normalise(residual.add(pass.dropout(branch.sum(), dropout)), norm);
    }
    const NormSettings settings{.instructions = *pass.compute.fused,
                                .mask = pass.dropout.next_mask(dropout),
                                .epsilon = static_cast<float>(norm.epsilon),
                                .recorded =
                                    is_recorded({residual, branch.product, branch.bias, norm.gain, norm.shift})};
    return FusedNorm::apply(residual.contiguous(), branch.product.contiguous(), branch.bias, norm.gain, norm.shift,
                            settings);
}

} // namespace eigenscope::model
