// Compares the float32 matrix products of MKL and oneDNN, as we call them, with the same products in float64.
#include "core/model/hardware.hpp"
#include "core/model/kernels/affine.hpp"
#include "core/model/weights.hpp"

#include <ATen/Parallel.h>
#include <gtest/gtest.h>

#include <cmath>

namespace eigenscope::model {
namespace {

/// The parameter is `Compute::onednn_below_tokens`.
class Products : public testing::TestWithParam<std::int64_t> {
protected:
    void SetUp() override { at::set_num_threads(3); }

    at::Tensor draw(at::IntArrayRef shape) { return draw_normal(shape, 1, ++draws_); }

    static at::Tensor product(const at::Tensor& input, const at::Tensor& matrix, const at::Tensor& bias = {}) {
        return affine(input, {{matrix}, matrix}, bias, {.onednn_below_tokens = GetParam()});
    }

    static void expect_near(const at::Tensor& actual, const at::Tensor& expected, const char* name) {
        EXPECT_TRUE(actual.to(at::kDouble).allclose(expected, 0, 3e-6 * expected.abs().max().item<double>()))
            << name << " is off by " << expected.sub(actual).abs().max().item<double>();
    }

    static void expect_exact_products(const at::Tensor& given, const at::Tensor& matrix, const at::Tensor& offset,
                                      const at::Tensor& gradient) {
        const auto input = given.detach().set_requires_grad(true);
        const auto output = product(input, matrix.set_requires_grad(true), offset);
        output.backward(gradient);
        const auto wide = [](const at::Tensor& tensor) { return tensor.detach().to(at::kDouble); };
        expect_near(output, wide(input).mm(wide(matrix).t()).add(wide(offset)), "the output");
        expect_near(input.grad(), wide(gradient).mm(wide(matrix)), "the input's gradient");
        expect_near(matrix.grad(), wide(gradient).t().mm(wide(input)), "the matrix's gradient");
    }

private:
    std::uint64_t draws_ = 0;
};

TEST_P(Products, MatchFloat64InEveryShape) {
    for (const std::int64_t tokens : {1, 2, 73}) {
        for (const std::int64_t inputs : {1, 17, 99}) {
            for (const std::int64_t outputs : {1, 33}) {
                SCOPED_TRACE(testing::Message() << tokens << " tokens, " << inputs << " to " << outputs);
                expect_exact_products(draw({tokens, inputs}), draw({outputs, inputs}), draw({outputs}),
                                      draw({tokens, outputs}));
            }
        }
    }
}

TEST_P(Products, TakeSlicedTransposedAndRepeatedFactors) {
    for (const auto& input : {draw({40, 90}).slice(1, 3, 48), draw({45, 50}).t().slice(0, 10),
                              draw({40, 90}).slice(1, 0, 90, 2), draw({1, 45}).expand({40, 45})}) {
        for (const auto& gradient : {draw({35, 40}).t(), draw({1, 1}).expand({40, 35})}) {
            expect_exact_products(input, draw({35, 45}), draw({35}), gradient);
        }
    }
}

// Resuming a run bit for bit rests on this.
TEST_P(Products, GiveTheSameBitsEveryTime) {
    const auto input = draw({40, 3072});
    const auto matrix = draw({70, 3072});
    const auto first = product(input, matrix);
    for (int repeat = 0; repeat < 10; ++repeat) {
        EXPECT_TRUE(product(input.clone(), matrix.clone()).equal(first));
    }
}

TEST_P(Products, PassOnWhatIsNotFiniteToItsOwnRowAlone) {
    for (const float bad : {NAN, INFINITY}) {
        const auto input = draw({9, 5});
        input[4][0].fill_(bad);
        const auto finite = product(input, draw({3, 5})).isfinite();
        EXPECT_FALSE(finite[4].any().item<bool>());
        EXPECT_EQ(finite.sum().item<int>(), 8 * 3);
    }
}

INSTANTIATE_TEST_SUITE_P(, Products, testing::Values(0, unlimited_tokens),
                         [](const auto& test) { return test.param == 0 ? "MKL" : "oneDNN"; });

} // namespace
} // namespace eigenscope::model
