#include "core/analysis/measures/drift.hpp"
#include "core/analysis/measures/spectrum.hpp"
#include "tests/analysis/cases.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace eigenscope::analysis {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::IsNan;
using testing::Pointwise;

void expect_close(double actual, double expected) {
    EXPECT_NEAR(actual, expected, 1e-7 * std::abs(expected));
}

TEST(Spectrum, MatchesNumpy) {
    for (const auto& expected : test::measure_cases("embeddings.json")) {
        const Spectrum actual = spectrum(test::matrix_of(expected["after"]));
        const std::vector<double> gram = expected["gram"];
        const std::vector<double> centred = expected["centred"];
        EXPECT_THAT(actual.gram, Pointwise(DoubleNear(1e-12 * gram[0]), gram));
        EXPECT_THAT(actual.centred, Pointwise(DoubleNear(1e-12 * centred[0]), centred));
        expect_close(actual.mean_norm, expected["mean_norm"]);
        expect_close(geometric_mean(actual.gram, 5), expected["gm_5"]);
        expect_close(harmonic_mean(actual.gram, 20), expected["hm_20"]);
        expect_close(top_share(actual.gram, 10), expected["top_share_10"]);
        expect_close(rankme(actual.gram), expected["rankme"]);
        expect_close(participation_ratio(actual.centred), expected["participation_ratio"]);
        expect_close(power_law(actual.centred).alpha, expected["alpha"]);
        expect_close(power_law(actual.centred).r_squared, expected["alpha_r2"]);
    }
}

TEST(Spectrum, IdenticalRowsHaveRankOne) {
    Matrix same(30, 8);
    std::ranges::fill(same.values, 2.F);
    const Spectrum actual = spectrum(same);
    expect_close(actual.gram[0], 30 * 8 * 4);
    EXPECT_EQ(geometric_mean(actual.gram, 5), 0);
    EXPECT_EQ(harmonic_mean(actual.gram, 5), 0);
    EXPECT_NEAR(rankme(actual.gram), 1, 1e-4);
    EXPECT_THAT(participation_ratio(actual.centred), IsNan());
    EXPECT_THAT(debiased_cka(same, test::normal_matrix(30, 8, 1)), IsNan());
}

TEST(Spectrum, WhatIsUndefinedIsNan) {
    Matrix few = test::normal_matrix(3, 8, 1);
    EXPECT_THAT(geometric_mean(spectrum(few).gram, 5), IsNan());
    EXPECT_THAT(power_law(spectrum(few).centred).alpha, IsNan());
    EXPECT_THAT(debiased_cka(few, few), IsNan());
    few.values[4] = NAN;
    EXPECT_THAT(spectrum(few).gram, testing::AllOf(testing::SizeIs(3), Each(IsNan())));
    EXPECT_THAT(rankme(spectrum(Matrix()).gram), IsNan());
}

TEST(Cka, MatchesNumpy) {
    for (const auto& expected : test::measure_cases("embeddings.json")) {
        expect_close(debiased_cka(test::matrix_of(expected["before"]), test::matrix_of(expected["after"])),
                     expected["cka"]);
    }
}

TEST(Cka, RefusesDifferentRows) {
    EXPECT_THAT(test::input_error_of([] { debiased_cka(Matrix(5, 2), Matrix(6, 2)); }),
                testing::HasSubstr("5 rows with 6"));
}

} // namespace
} // namespace eigenscope::analysis
