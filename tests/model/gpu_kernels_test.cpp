// Compares our GPU kernels and FlashAttention with LibTorch's plain operators. On a CPU, the kernels are emulated.
#include "core/model/kernels/activate.hpp"
#include "core/model/kernels/attend.hpp"
#include "core/model/kernels/normalise.hpp"
#include "core/model/weights.hpp"
#include "tests/model/emulated_gpu.hpp"
#include "tests/model/reference_case.hpp"

#include <ATen/ops/ones.h>

#include <array>
#include <cmath>

namespace eigenscope::model {
namespace {

using Operands = std::vector<at::Tensor>;
using Operation = std::function<at::Tensor(const Operands&, const Pass&)>;

class GpuKernel : public test::DeviceTest {
protected:
    /// The back end under test, set to draw the same dropout masks as a CPU.
    static Compute compute() {
        if (device() == "cpu") {
            return {.precision = precision(), .gpu_kernels = &test::emulated_gpu()};
        }
        auto chosen = choose_compute(device(), case_name());
        EXPECT_NE(chosen.gpu_kernels, nullptr) << "NVRTC is missing, or could not compile the kernels";
        chosen.stream_dropout = false;
        return chosen;
    }

    static at::ScalarType precision() { return case_name() == "bf16" ? at::kBFloat16 : at::kFloat; }
    at::Tensor wide(at::IntArrayRef shape) { return draw_normal(shape, 1.5, ++draws_); }
    at::Tensor narrow(at::IntArrayRef shape) { return wide(shape).to(precision()); }

    /// The output and the gradient with respect to each operand, in float32 on the host.
    static Operands outcome_of(const Operation& operation, Operands operands, const Compute& on,
                               const std::vector<std::int64_t>& lengths = {1}) {
        for (auto& operand : operands) {
            operand = operand.to(on.device, on.precision == at::kFloat ? at::kFloat : operand.scalar_type())
                          .clone()
                          .set_requires_grad(true);
        }
        const Packing packing(lengths, ReadToken::last, on);
        Dropout dropout(3, on);
        Operands outcome = {operation(operands, {on, packing, dropout}).to(at::kCPU, at::kFloat)};
        outcome[0].backward(draw_normal(outcome[0].sizes(), 1, 0).to(precision()).to(at::kFloat));
        for (const auto& operand : operands) {
            outcome.push_back(operand.grad().to(at::kCPU, at::kFloat));
        }
        return outcome;
    }

    /// In bfloat16 a kernel may differ from float32 by the one rounding of its result, which is 2⁻⁸ at most.
    static void expect_plain_outcome(const Operation& operation, const Operands& operands) {
        const auto actual = outcome_of(operation, operands, compute());
        for (std::size_t index = 0; const auto& expected : outcome_of(operation, operands, {})) {
            const auto& own = actual[index++];
            EXPECT_TRUE(
                own.allclose(expected, case_name() == "bf16" ? 0x1p-8 : 0, 3e-6 * expected.abs().max().item<double>()))
                << "result " << index << " of " << expected.sizes() << " is off by "
                << own.sub(expected).abs().max().item<double>();
        }
    }

    /// More rows than one part of a sum has, and widths on both sides of what a block covers.
    const std::vector<std::pair<std::int64_t, std::int64_t>> shapes = {{1, 3}, {600, 45}, {5, 1100}};

private:
    std::uint64_t draws_ = 0;
};

Operation norm_of_sum(double rate) {
    return [rate](const Operands& of, const Pass& pass) {
        return add_and_normalise(of[0], {of[1], of[2]}, rate, {of[3], of[4], 1e-5}, pass);
    };
}

at::Tensor gelu_of_sum(const Operands& of, const Pass& pass) {
    return activate(spec::Activation::gelu, {of[0], of[1]}, pass.compute);
}

TEST_P(GpuKernel, NormOfASumMatchesLibTorch) {
    for (const auto& [rows, width] : shapes) {
        for (const double rate : {0.0, 0.3}) {
            expect_plain_outcome(norm_of_sum(rate), {wide({rows, width}).add(3), narrow({rows, width}), wide({width}),
                                                     wide({width}), wide({width})});
        }
    }
}

TEST_P(GpuKernel, LeadingNormMatchesLibTorch) {
    for (const bool centres : {true, false}) {
        const auto norm = [=](const Operands& of, const Pass& pass) {
            return normalise(of[0], {of[1], of.size() > 2 ? of[2] : at::Tensor(), 1e-5, centres},
                             pass.compute.precision, pass.compute);
        };
        expect_plain_outcome(norm, {wide({40, 45}).add(3), wide({45}), wide({45})});
        expect_plain_outcome(norm, {narrow({3, 4096}), wide({4096})});
    }
}

TEST_P(GpuKernel, GeluMatchesLibTorch) {
    for (const auto& [rows, width] : shapes) {
        expect_plain_outcome(gelu_of_sum, {narrow({rows, width}), wide({width})});
    }
}

TEST_P(GpuKernel, PassesOnValuesThatAreNotFinite) {
    for (const float bad : {NAN, INFINITY}) {
        const auto spoilt = narrow({3, 8});
        spoilt[2][3].fill_(bad);
        const auto vector = wide({8});
        for (const auto& output :
             {outcome_of(gelu_of_sum, {spoilt, vector}, compute())[0],
              outcome_of(norm_of_sum(0.1), {wide({3, 8}), spoilt, vector, vector, vector}, compute())[0]}) {
            EXPECT_FALSE(output[2].isfinite().all().item<bool>());
            EXPECT_TRUE(output[0].isfinite().all().item<bool>());
        }
    }
}

TEST_P(GpuKernel, NormGivesNanWhereARowsSquaresOverflow) {
    const auto rows = wide({3, 45});
    rows[1].mul_(1e17);
    rows[2][3].fill_(1e20);
    const auto vector = wide({45});
    for (const bool centres : {true, false}) {
        const auto norm = [=](const Operands& of, const Pass& pass) {
            return add_and_normalise(of[0], {of[1], of[2]}, 0, {of[3], of[4], 1e-5, centres}, pass);
        };
        const auto output = outcome_of(norm, {rows, narrow({3, 45}), vector, vector, vector}, compute())[0];
        EXPECT_TRUE(output.slice(0, 0, 2).isfinite().all().item<bool>());
        EXPECT_TRUE(output[2].isnan().all().item<bool>());
    }
}

// A graph cannot change a pass's seed, so the device's stream alone must decide.
TEST_P(GpuKernel, MasksFollowTheDevicesStream) {
    auto on = compute();
    on.stream_dropout = true;
    const Packing packing({1}, ReadToken::first, on);
    const auto ones = at::ones({100, 1000}, on.device);
    const auto dropped = [&](std::uint64_t stream_seed, std::uint64_t pass_seed) {
        restart_dropout(stream_seed, on);
        Dropout dropout(pass_seed, on);
        const auto next = [&] {
            const NormFactors rms{.gain = ones[0], .epsilon = 1e-5, .centres = false};
            return add_and_normalise(ones.mul(0), {ones.to(precision())}, 0.1, rms, {on, packing, dropout}).eq(0).cpu();
        };
        return std::array{next(), next()};
    };
    const auto [first, second] = dropped(1, 1);
    const auto share_of = [](const at::Tensor& mask) { return mask.to(at::kDouble).mean().item<double>(); };
    EXPECT_TRUE(dropped(1, 2)[0].equal(first));
    // The tolerances are five standard errors.
    EXPECT_NEAR(share_of(first), 0.1, 0.005);
    EXPECT_NEAR(share_of(first.logical_and(second)), 0.01, 0.0016);
    EXPECT_NEAR(share_of(first.logical_and(dropped(2, 1)[0])), 0.01, 0.0016);
}

ON_EVERY_DEVICE(GpuKernel, "fp32", "bf16");

class Window : public GpuKernel {};

TEST_P(Window, HidesTheSameKeysOnEveryPath) {
    const auto on = device() == "cpu" ? Compute{.precision = precision(), .padded_attention = true} : compute();
    const std::vector<std::int64_t> lengths = {1, 7, 200, 17};
    for (const std::int64_t queries : {225, 4}) {
        for (const bool causal : {true, false}) {
            const auto attention = [&](const Operands& of, const Pass& pass) {
                return attend({.query = of[0], .key = of[1], .value = of[2], .scale = 0.1},
                              {.heads = 2, .causal = causal, .window = 5}, pass);
            };
            const Operands operands = {narrow({queries, 32}), narrow({225, 32}), narrow({225, 32})};
            const auto actual = outcome_of(attention, operands, on, lengths);
            // A key too many or too few would change a result by about a quarter.
            for (std::size_t index = 0; const auto& expected : outcome_of(attention, operands, {}, lengths)) {
                EXPECT_LT(actual[index++].sub(expected).norm().div(expected.norm()).item<double>(), 0.02)
                    << queries << " queries, causal " << causal << ", result " << index;
            }
        }
    }
}

ON_EVERY_DEVICE(Window, "bf16");

} // namespace
} // namespace eigenscope::model
