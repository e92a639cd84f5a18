// Compares our matrix product kernels with the same products in float64.
#include "core/model/kernels/affine.hpp"
#include "core/model/weights.hpp"

#include <ATen/Parallel.h>
#include <gtest/gtest.h>

#include <cmath>

namespace eigenscope::model {
namespace {

class OwnProducts : public testing::TestWithParam<at::ScalarType> {
protected:
    void SetUp() override {
        at::set_num_threads(3);
        if (cpu::widest_instructions() < cpu::Instructions::avx2) {
            GTEST_SKIP() << "this processor lacks the kernel's instructions";
        }
    }

    at::Tensor draw(at::IntArrayRef shape) { return draw_normal(shape, 1, ++draws_).to(GetParam()); }

    static at::Tensor product(const at::Tensor& input, const at::Tensor& matrix, const at::Tensor& bias = {}) {
        return affine(input, {{matrix}, matrix.to(GetParam())}, bias,
                      {.precision = GetParam(), .own_float_tokens = input.size(0) + 1});
    }

    /// A bfloat16 result may be off by its one rounding, which is 2⁻⁸ at most.
    static void expect_near(const at::Tensor& actual, const at::Tensor& expected, const char* name) {
        const double relative = actual.scalar_type() == at::kFloat ? 0 : 0x1p-8;
        EXPECT_TRUE(actual.to(at::kDouble).allclose(expected, relative, 3e-6 * expected.abs().max().item<double>()))
            << name << " is off by " << expected.sub(actual).abs().max().item<double>();
    }

    static void expect_exact_products(const at::Tensor& given, const at::Tensor& rounded, const at::Tensor& offset,
                                      const at::Tensor& gradient) {
        const auto input = given.detach().set_requires_grad(true);
        const auto matrix = rounded.to(at::kFloat).detach().set_requires_grad(true);
        const auto output = product(input, matrix, offset.to(at::kFloat));
        output.backward(gradient);
        const auto wide = [](const at::Tensor& tensor) { return tensor.detach().to(at::kDouble); };
        expect_near(output, wide(input).mm(wide(matrix).t()).add(wide(offset)), "the output");
        expect_near(input.grad(), wide(gradient).mm(wide(matrix)), "the input's gradient");
        expect_near(matrix.grad(), wide(gradient).t().mm(wide(input)), "the matrix's gradient");
    }

private:
    std::uint64_t draws_ = 0;
};

TEST_P(OwnProducts, MatchFloat64OnBothSidesOfEveryTile) {
    for (const std::int64_t tokens : {1, 2, 7, 32, 73}) {
        for (const std::int64_t inputs : {1, 2, 17, 64, 99}) {
            for (const std::int64_t outputs : {1, 16, 33, 96}) {
                SCOPED_TRACE(testing::Message() << tokens << " tokens, " << inputs << " to " << outputs);
                expect_exact_products(draw({tokens, inputs}), draw({outputs, inputs}), draw({outputs}),
                                      draw({tokens, outputs}));
            }
        }
    }
}

TEST_P(OwnProducts, MatchFloat64WhereAFactorOutgrowsTheCache) {
    expect_exact_products(draw({301, 1040}), draw({530, 1040}), draw({530}), draw({301, 530}));
}

TEST_P(OwnProducts, TakeSlicedTransposedAndRepeatedFactors) {
    for (const auto& input : {draw({40, 90}).slice(1, 3, 48), draw({45, 50}).t().slice(0, 10),
                              draw({40, 90}).slice(1, 0, 90, 2), draw({1, 45}).expand({40, 45})}) {
        for (const auto& gradient : {draw({35, 40}).t(), draw({1, 1}).expand({40, 35})}) {
            expect_exact_products(input, draw({35, 45}), draw({35}), gradient);
        }
    }
}

TEST_P(OwnProducts, GiveARowTheSameBitsWithAnyThreadsAndNeighbours) {
    const auto input = draw({100, 601});
    const auto matrix = draw({70, 601}).to(at::kFloat);
    const auto together = product(input, matrix);
    at::set_num_threads(1);
    EXPECT_TRUE(product(input.slice(0, 37, 40), matrix).equal(together.slice(0, 37, 40)));
}

// With an odd width, a row's last pair ends where the next row starts.
TEST_P(OwnProducts, PassOnWhatIsNotFiniteToItsOwnRowAlone) {
    for (const float bad : {NAN, INFINITY}) {
        const auto input = draw({9, 5});
        input[4][0].fill_(bad);
        const auto finite = product(input, draw({3, 5}).to(at::kFloat)).isfinite();
        EXPECT_FALSE(finite[4].any().item<bool>());
        EXPECT_EQ(finite.sum().item<int>(), 8 * 3);
    }
}

INSTANTIATE_TEST_SUITE_P(, OwnProducts, testing::Values(at::kFloat),
                         [](const auto& test) { return c10::toString(test.param); });

} // namespace
} // namespace eigenscope::model
