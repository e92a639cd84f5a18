#include "core/model/kernels/gpu/layers.hpp"

#include "core/model/kernels/fused.hpp"
#include "core/model/kernels/gpu/arguments.hpp"
#include "core/model/kernels/gpu/program.hpp"

#include <ATen/ops/empty_like.h>

namespace eigenscope::model::gpu {
namespace {

using cpu::parts_in;
using Optional = std::optional<at::Tensor>;

Array array_on_gpu(const at::Tensor& tensor) {
    return tensor.defined() ? Array{tensor.data_ptr(), tensor.scalar_type() == at::kBFloat16} : Array{};
}

Optional if_defined(const at::Tensor& tensor) {
    return tensor.defined() ? Optional(tensor.contiguous()) : std::nullopt;
}

template <typename Arguments>
struct Call {
    const Program* program;
    Arguments arguments;
    /// Owns the memory that the mask's key points to, if it has a key.
    at::Tensor key;

    void launch(const std::string& name, std::int64_t blocks, int threads) {
        program->launch(name, blocks, threads, &arguments);
    }

    void launch_by_rows(const std::string& name) {
        launch(name, arguments.rows, warp_threads * parts_in(arguments.width, warp_threads * values_per_thread));
    }

    /// Returns `count` × width sums over the rows.
    at::Tensor launch_by_columns(const std::string& name, std::int64_t count, const at::TensorOptions& options) {
        const auto parts = parts_in(arguments.rows, part_rows);
        const auto sums = at::empty({parts, count, arguments.width}, options.dtype(at::kFloat));
        arguments.sums = floats_in(sums);
        launch(name, parts * parts_in(arguments.width, warp_threads), most_threads);
        return parts == 1 ? sums[0] : sums.sum(0);
    }
};

struct NormPlan {
    Call<Norm> call;
    at::ScalarType precision;
    /// Whether a backward pass may follow.
    bool recorded;
};

struct FusedGpuNorm : torch::autograd::Function<FusedGpuNorm> {
    static at::Tensor forward(AutogradContext* context, const at::Tensor& input, const Optional& product,
                              const Optional& bias, const at::Tensor& gain, const Optional& shift, NormPlan plan) {
        auto& [call, precision, recorded] = plan;
        auto output = at::empty_like(input, precision);
        const auto normalised = recorded ? at::empty_like(input, at::kFloat) : at::Tensor();
        const auto inverse_deviations = recorded ? gain.new_empty({input.size(0)}) : at::Tensor();
        auto& norm = call.arguments;
        norm.input = array_on_gpu(input);
        norm.product = array_on_gpu(product.value_or(at::Tensor()));
        norm.bias = floats_in(bias.value_or(at::Tensor()));
        norm.gain = floats_in(gain);
        norm.shift = floats_in(shift.value_or(at::Tensor()));
        norm.output = array_on_gpu(output);
        norm.normalised = floats_in(normalised);
        norm.inverse_deviations = floats_in(inverse_deviations);
        call.launch_by_rows("norm_forward");
        context->save_for_backward({normalised, inverse_deviations, gain});
        KeptKernel<Call<Norm>>::keep(context, std::move(call));
        return output;
    }

    static Tensors backward(AutogradContext* context, const Tensors& gradients) {
        auto call = KeptKernel<Call<Norm>>::in(context);
        auto& norm = call.arguments;
        const auto saved = context->get_saved_variables();
        const auto gradient_of = [&](const Array& array) {
            return array.data != nullptr ? at::empty_like(saved[0], array.is_bfloat16 ? at::kBFloat16 : at::kFloat)
                                         : at::Tensor();
        };
        const auto output = gradients.front().contiguous();
        const auto input = gradient_of(norm.input);
        const auto product = gradient_of(norm.product);
        norm.output_gradient = array_on_gpu(output);
        norm.input_gradient = array_on_gpu(input);
        norm.product_gradient = array_on_gpu(product);
        call.launch_by_rows("norm_backward");
        const auto sums = call.launch_by_columns("norm_sums", 3, input.options());
        const auto sum_for = [&](const float* weight, int row) { return weight != nullptr ? sums[row] : at::Tensor(); };
        return {input, product, sum_for(norm.bias, 0), sums[1], sum_for(norm.shift, 2), {}};
    }
};

struct FusedGpuGelu : torch::autograd::Function<FusedGpuGelu> {
    static at::Tensor forward(AutogradContext* context, const at::Tensor& product, const at::Tensor& bias,
                              const Program* program) {
        auto output = at::empty_like(product);
        Call<Gelu> call{program,
                        {.rows = product.size(0),
                         .width = static_cast<int>(product.size(1)),
                         .product = array_on_gpu(product),
                         .bias = floats_in(bias),
                         .output = array_on_gpu(output)}};
        call.launch("gelu_forward", product.size(0) * parts_in(product.size(1), values_per_block), usual_threads);
        context->save_for_backward({product, bias});
        KeptKernel<Call<Gelu>>::keep(context, std::move(call));
        return output;
    }

    static Tensors backward(AutogradContext* context, const Tensors& gradients) {
        auto call = KeptKernel<Call<Gelu>>::in(context);
        const auto output = gradients.front().contiguous();
        const auto product = at::empty_like(output);
        call.arguments.output_gradient = array_on_gpu(output);
        call.arguments.product_gradient = array_on_gpu(product);
        return {product, call.launch_by_columns("gelu_backward", 1, output.options())[0], {}};
    }
};

} // namespace

bool can_normalise(std::int64_t width) {
    return width <= most_threads * values_per_thread;
}

at::Tensor normalise(const Program& program, const at::Tensor& input, const WithoutBias& branch, const KeyedMask& mask,
                     const NormFactors& norm, at::ScalarType precision) {
    const Norm arguments{.rows = input.size(0),
                         .width = static_cast<int>(input.size(1)),
                         .centres = norm.centres,
                         .epsilon = static_cast<float>(norm.epsilon),
                         .mask = {.key = mask.key.defined() ? static_cast<const Bits*>(mask.key.data_ptr()) : nullptr,
                                  .seed = mask.mask.seed,
                                  .threshold = mask.mask.threshold(),
                                  .factor_if_kept = mask.mask.factor_if_kept()}};
    const bool recorded = is_recorded({input, branch.product, branch.bias, norm.gain, norm.shift});
    return FusedGpuNorm::apply(input.contiguous(), if_defined(branch.product), if_defined(branch.bias), norm.gain,
                               if_defined(norm.shift), NormPlan{{&program, arguments, mask.key}, precision, recorded});
}

at::Tensor gelu(const Program& program, const WithoutBias& input) {
    return FusedGpuGelu::apply(input.product.contiguous(), input.bias, &program);
}

} // namespace eigenscope::model::gpu
