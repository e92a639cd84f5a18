// Compares the fused kernels with LibTorch's operators, which families_test compares with `transformers`.
#include "core/model/kernels/activate.hpp"
#include "core/model/kernels/attend.hpp"
#include "core/model/kernels/cpu/adamw.hpp"
#include "core/model/kernels/normalise.hpp"
#include "core/model/weights.hpp"
#include "tests/model/kernel_cases.hpp"

#include <ATen/Parallel.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/linspace.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

namespace eigenscope::model {
namespace {

using Inputs = std::vector<at::Tensor>;
using Layer = std::function<at::Tensor(const Inputs&, const Pass&)>;

/// One row of a single token, and lengths on both sides of the kernels' tiles and groups.
const std::vector<std::int64_t> row_lengths = {1, 7, 16, 17, 50};
constexpr std::int64_t token_count = 91;

class Fused : public testing::TestWithParam<std::tuple<cpu::Instructions, at::ScalarType>> {
protected:
    void SetUp() override {
        at::set_num_threads(3);
        if (instructions() > cpu::widest_instructions()) {
            GTEST_SKIP() << "this processor lacks " << cpu::name_of(instructions());
        }
    }

    static cpu::Instructions instructions() { return std::get<0>(GetParam()); }
    static at::ScalarType precision() { return std::get<1>(GetParam()); }

    at::Tensor exact(at::IntArrayRef shape) { return draw_normal(shape, 1.5, ++draws_); }
    at::Tensor product(at::IntArrayRef shape) { return exact(shape).to(precision()); }

    /// The output, the gradient with respect to each input, and the output without autograd.
    static Inputs results_of(const Layer& layer, const Inputs& inputs, const Compute& compute,
                             const std::vector<std::int64_t>& lengths = row_lengths) {
        const Packing packing(lengths, ReadToken::last, compute);
        const auto run = [&](Inputs& copies) {
            for (const auto& input : inputs) {
                copies.push_back(input.to(compute.fused ? input.scalar_type() : at::kFloat).clone());
                copies.back().set_requires_grad(at::GradMode::is_enabled());
            }
            Dropout dropout(3);
            return layer(copies, {compute, packing, dropout}).to(at::kFloat);
        };
        Inputs leaves;
        Inputs results = {run(leaves)};
        results[0].backward(draw_normal(results[0].sizes(), 1, 0).to(precision()).to(at::kFloat));
        for (const auto& leaf : leaves) {
            results.push_back(leaf.grad().to(at::kFloat));
        }
        const at::NoGradGuard no_gradients;
        leaves.clear();
        results.push_back(run(leaves));
        return results;
    }

    /// In bfloat16 a kernel may differ from float32 by the one rounding of its result, which is 2⁻⁸ at most.
    static void expect_as_libtorch(const Layer& layer, const Inputs& inputs,
                                   const std::vector<std::int64_t>& lengths = row_lengths) {
        const auto expected = results_of(layer, inputs, {}, lengths);
        const auto actual = results_of(layer, inputs, {.precision = precision(), .fused = instructions()}, lengths);
        for (std::size_t index = 0; index < expected.size(); ++index) {
            const double absolute = 3e-6 * expected[index].abs().max().item<double>();
            EXPECT_TRUE(actual[index].allclose(expected[index], precision() == at::kFloat ? 0 : 0x1p-8, absolute))
                << "result " << index << " is off by " << actual[index].sub(expected[index]).abs().max().item<double>();
        }
    }

private:
    std::uint64_t draws_ = 0;
};

at::Tensor biased_gelu(const Inputs& inputs, const Pass& pass) {
    return activate(spec::Activation::gelu, {inputs[0], inputs[1]}, pass.compute);
}

Layer norm_with_dropout(double rate) {
    return [rate](const Inputs& inputs, const Pass& pass) {
        return add_and_normalise(inputs[0], {inputs[1], inputs[2]}, rate, {inputs[3], inputs[4], 1e-5}, pass);
    };
}

Layer attention_with(const AttentionOptions& options) {
    return [options](const Inputs& inputs, const Pass& pass) {
        return attend({.query = inputs[0], .key = inputs[1], .value = inputs[2], .scale = 0.2}, options, pass);
    };
}

TEST_P(Fused, GeluMatchesLibTorch) {
    expect_as_libtorch(biased_gelu, {product({token_count, 45}), exact({45})});
    expect_as_libtorch(biased_gelu, {at::linspace(-14, 14, 4000).view({40, 100}).to(precision()), at::zeros({100})});
}

TEST_P(Fused, GateMatchesLibTorch) {
    for (const auto activation : {spec::Activation::gelu, spec::Activation::silu}) {
        const auto gated = [=](const Inputs& inputs, const Pass& pass) {
            return gate(activation, inputs[0], inputs.size() > 1 ? inputs[1] : at::Tensor(), pass.compute);
        };
        expect_as_libtorch(gated, {product({token_count, 90})});
        expect_as_libtorch(gated, {at::linspace(-70, 70, 4000).view({40, 100}).to(precision()), product({40, 100})});
    }
}

TEST_P(Fused, LeadingNormMatchesLibTorch) {
    for (const bool centres : {true, false}) {
        const auto norm = [=](const Inputs& inputs, const Pass& pass) {
            const NormFactors factors{inputs[1], inputs.size() > 2 ? inputs[2] : at::Tensor(), 1e-5, centres};
            return normalise(inputs[0], factors, pass.compute.precision, pass.compute);
        };
        expect_as_libtorch(norm, {exact({token_count, 45}).add(3), exact({45}), exact({45})});
        expect_as_libtorch(norm, {product({token_count, 45}), exact({45})});
    }
}

TEST_P(Fused, AttentionWithPositionsAndSharedKeysMatchesLibTorch) {
    const auto attention = [](const AttentionOptions& options) {
        return [options](const Inputs& inputs, const Pass& pass) {
            const auto bias = inputs.size() > 3 ? inputs[3] : at::Tensor();
            return attend(
                {.query = inputs[0], .key = inputs[1], .value = inputs[2], .scale = 0.2, .distance_bias = bias},
                options, pass);
        };
    };
    // The later batches have rows that are taken in pieces, and one is too long for its probabilities to be kept.
    for (const auto& lengths : {row_lengths, {3, 1030}, {200}}) {
        const auto tokens = std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0});
        for (const auto queries : {tokens, std::ssize(lengths)}) {
            Inputs inputs = {product({queries, 24}), product({tokens, 12}), product({tokens, 12})};
            for (const bool causal : {true, false}) {
                const AttentionOptions options{
                    .heads = 4, .dropout = 0.2, .causal = causal, .window = 9, .frequencies = {1, 0.3, 0.01}};
                expect_as_libtorch(attention(options), inputs, lengths);
            }
            inputs.push_back(exact({4, 2 * lengths.back() - 1}));
            expect_as_libtorch(attention({.heads = 4}), inputs, lengths);
        }
    }
}

TEST_P(Fused, NormMatchesLibTorch) {
    for (const double rate : {0.0, 0.3}) {
        // An odd width makes every other row start in the middle of a draw.
        expect_as_libtorch(norm_with_dropout(rate), {exact({token_count, 45}).add(3), product({token_count, 45}),
                                                     exact({45}), exact({45}), exact({45})});
    }
}

TEST_P(Fused, AttentionMatchesLibTorch) {
    for (const std::int64_t width : {3 * 5, 3 * 64}) {
        for (const auto queries : {token_count, std::ssize(row_lengths)}) {
            for (const auto& options : {AttentionOptions{.heads = 3},
                                        {.heads = 3, .dropout = 0.3},
                                        {.heads = 3, .dropout = 0.3, .causal = true}}) {
                SCOPED_TRACE(testing::Message() << width << " wide, " << queries << " queries, dropout "
                                                << options.dropout << ", causal " << options.causal);
                expect_as_libtorch(attention_with(options), {product({queries, width}), product({token_count, width}),
                                                             product({token_count, width})});
            }
        }
    }
}

// A diverged run is noticed by its loss, so no kernel may turn NaN or infinity back into a number.
TEST_P(Fused, PassesOnValuesThatAreNotFinite) {
    const Compute compute{.precision = precision(), .fused = instructions()};
    for (const float bad : {NAN, INFINITY}) {
        const auto good = product({token_count, 8});
        const auto spoilt = good.clone();
        spoilt[20][3].fill_(bad);
        const auto vector = exact({8});
        for (const auto& [layer, inputs] :
             {std::pair<Layer, Inputs>{biased_gelu, {spoilt, vector}},
              {norm_with_dropout(0.1), {exact({token_count, 8}), spoilt, vector, vector, vector}},
              {attention_with({.heads = 2}), {spoilt, good, good}},
              {attention_with({.heads = 2}), {good, good, spoilt}}}) {
            const auto output = results_of(layer, inputs, compute).front();
            EXPECT_FALSE(output[20].isfinite().all().item<bool>());
            EXPECT_TRUE(output[0].isfinite().all().item<bool>());
        }
    }
}

TEST_P(Fused, NormsGiveNanWhereARowsSquaresOverflow) {
    const auto rows = exact({3, 45});
    rows[1].mul_(1e17);
    rows[2][3].fill_(1e20);
    const auto vector = exact({45});
    for (const auto& compute : {Compute{.precision = precision(), .fused = instructions()}, Compute{}}) {
        const Inputs inputs = {rows, product({3, 45}), vector, vector, vector};
        for (const auto& output : {results_of(norm_with_dropout(0), inputs, compute).front(),
                                   normalise(rows, {vector, vector, 1e-5, /*centres=*/true}, precision(), compute),
                                   normalise(rows, {vector, {}, 1e-5, /*centres=*/false}, precision(), compute)}) {
            EXPECT_TRUE(output.slice(0, 0, 2).isfinite().all().item<bool>());
            EXPECT_TRUE(output[2].isnan().all().item<bool>());
        }
    }
}

TEST_P(Fused, RoundsToBfloat16AsLibTorchDoes) {
    std::vector<float> values = {0, INFINITY, -INFINITY, 3.4e38F, -1.2e-38F};
    for (int step = 0; step <= 1024; ++step) {
        values.push_back(1 + step * 0x1p-10F);
    }
    const auto expected = at::tensor(values).to(at::kBFloat16);
    const auto actual = at::empty_like(expected);
    // An update without a gradient changes nothing, and writes the rounded copy.
    std::vector<float> zeros(values.size());
    cpu::AdamW{.step = 1, .first_decay = 0.9, .second_decay = 0.999, .epsilon = 1}.apply(
        instructions(), {values, zeros.data(), zeros.data(), zeros.data(), {actual.data_ptr(), /*is_bfloat16=*/true}});
    EXPECT_TRUE(actual.view(at::kShort).equal(expected.view(at::kShort)));
}

INSTANTIATE_TEST_SUITE_P(, Fused, test::every_kernel_case(), [](const auto& own) {
    return test::kernel_case_name(cpu::name_of(std::get<0>(own.param)), std::get<1>(own.param));
});

// The reference is each query's own softmax over the prefix and the tokens up to itself.
TEST(CausalAttention, KeepsABiasAndSeesAllOfAPrefix) {
    constexpr std::int64_t width = 6;
    constexpr std::int64_t prefix = 2;
    const auto bias = [](const at::Tensor& query, const at::Tensor& key) { return query.matmul(key.mT()).sin(); };
    const AttentionInputs inputs{.query = draw_normal({token_count, width}, 1, 1),
                                 .key = draw_normal({token_count, width}, 1, 2),
                                 .value = draw_normal({token_count, width}, 1, 3),
                                 .bias = bias,
                                 .prefix_key = draw_normal({prefix, width}, 1, 4),
                                 .prefix_value = draw_normal({prefix, width}, 1, 5)};
    auto expected = at::empty_like(inputs.query);
    for (std::int64_t start = 0; const auto length : row_lengths) {
        for (auto token = start; token < start + length; ++token) {
            const auto keys = at::cat({inputs.prefix_key, inputs.key.slice(0, start, token + 1)});
            const auto scores = keys.mv(inputs.query[token]);
            const auto values = at::cat({inputs.prefix_value, inputs.value.slice(0, start, token + 1)});
            expected[token].copy_(values.t().mv(scores.add(scores.sin()).softmax(0)));
        }
        start += length;
    }
    for (const auto& compute : {Compute(), Compute{.padded_attention = true}}) {
        const Packing packing(row_lengths, ReadToken::last, compute);
        Dropout off;
        EXPECT_TRUE(attend(inputs, {.causal = true}, {compute, packing, off}).allclose(expected, 0, 1e-5))
            << "padded " << compute.padded_attention;
    }
}

} // namespace
} // namespace eigenscope::model
