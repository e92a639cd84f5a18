// Compares our matrix products, whole and tile by tile, with the same products in float64.
#include "core/model/kernels/activate.hpp"
#include "core/model/kernels/affine.hpp"
#include "core/model/weights.hpp"
#include "tests/model/kernel_cases.hpp"

#include <ATen/Parallel.h>
#include <gtest/gtest.h>

#include <cmath>

namespace eigenscope::model {
namespace {

/// Without instructions, the products are LibTorch's.
class Products : public testing::TestWithParam<std::tuple<std::optional<cpu::Instructions>, at::ScalarType>> {
protected:
    void SetUp() override {
        at::set_num_threads(3);
        if (compute().fused > cpu::widest_instructions()) {
            GTEST_SKIP() << "this processor lacks " << cpu::name_of(*compute().fused);
        }
    }

    static Compute compute() {
        const auto [instructions, precision] = GetParam();
        return {.precision = precision, .tiled_products = instructions.has_value(), .fused = instructions};
    }

    /// The values are float32, and exact in the product's precision.
    at::Tensor draw(at::IntArrayRef shape) {
        return draw_normal(shape, 1, ++draws_).to(compute().precision).to(at::kFloat);
    }

    static at::Tensor product(const at::Tensor& input, const at::Tensor& matrix, const at::Tensor& bias = {}) {
        return affine(input, {{matrix}, matrix.to(compute().precision)}, bias, compute());
    }

    /// A result may be rounded once to its precision.
    static void expect_near(const at::Tensor& actual, const at::Tensor& expected, at::ScalarType precision,
                            const char* name) {
        EXPECT_TRUE(
            actual.to(at::kDouble)
                .allclose(expected, precision == at::kFloat ? 0 : 0x1p-8, 3e-6 * expected.abs().max().item<double>()))
            << name << " is off by " << expected.sub(actual).abs().max().item<double>();
    }

    static void expect_exact_products(const at::Tensor& given, const at::Tensor& matrix, const at::Tensor& offset,
                                      const at::Tensor& gradient) {
        const auto input = given.detach().set_requires_grad(true);
        const auto output = product(input, matrix.set_requires_grad(true), offset);
        output.backward(gradient);
        const auto wide = [](const at::Tensor& tensor) { return tensor.detach().to(at::kDouble); };
        const auto precision = compute().precision;
        expect_near(output, wide(input).mm(wide(matrix).t()).add(wide(offset)), precision, "the output");
        expect_near(input.grad(), wide(gradient).mm(wide(matrix)), precision, "the input's gradient");
        expect_near(matrix.grad(), wide(gradient).t().mm(wide(input)), at::kFloat, "the matrix's gradient");
    }

private:
    std::uint64_t draws_ = 0;
};

using TiledProducts = Products;

TEST_P(Products, MatchFloat64InEveryShape) {
    // The sizes lie on both sides of a tile's height, a panel's width and the depth of one call.
    for (const std::int64_t tokens : {1, 2, 73, 803}) {
        for (const std::int64_t inputs : {1, 17, 99, 816}) {
            for (const std::int64_t outputs : {1, 33, 192}) {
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

TEST_P(TiledProducts, GiveARowTheSameBitsInAnyBatchAndWithAnyThreads) {
    const auto input = draw({101, 816});
    const auto matrix = draw({200, 816});
    const auto together = product(input, matrix);
    at::set_num_threads(1);
    EXPECT_TRUE(product(input, matrix).equal(together));
    EXPECT_TRUE(product(input.slice(0, 50, 53), matrix).equal(together.slice(0, 50, 53)));
}

// REPINA's targets come from a pass without gradients, and its penalty must start at 0.
TEST_P(TiledProducts, GiveTheSameGeluWithAndWithoutGradients) {
    const auto input = draw({73, 20});
    const auto matrix = draw({101, 20});
    const auto bias = draw({101});
    const auto in_two_passes = activate(spec::Activation::gelu, {product(input, matrix), bias}, compute());
    EXPECT_TRUE(affine_gelu(input, {{matrix}, matrix.to(compute().precision)}, bias, compute()).equal(in_two_passes));
}

std::string name_of_case(const testing::TestParamInfo<Products::ParamType>& own) {
    const auto [instructions, precision] = own.param;
    return test::kernel_case_name(instructions ? cpu::name_of(*instructions) : "LibTorch", precision);
}

INSTANTIATE_TEST_SUITE_P(Whole, Products, testing::Values(Products::ParamType{std::nullopt, at::kFloat}), name_of_case);
INSTANTIATE_TEST_SUITE_P(ByTiles, Products, test::every_kernel_case(), name_of_case);
INSTANTIATE_TEST_SUITE_P(, TiledProducts, test::every_kernel_case(), name_of_case);

} // namespace
} // namespace eigenscope::model
