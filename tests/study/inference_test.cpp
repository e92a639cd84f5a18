#include "core/analysis/stats/linear_probe.hpp"
#include "core/analysis/stats/statistics.hpp"
#include "core/base/files.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace eigenscope::analysis {
namespace {

nlohmann::json expected_inference() {
    return nlohmann::json::parse(read_file(test::reference_folder("inference") / "expected.json"));
}

Matrix matrix_of(const std::vector<std::vector<float>>& rows) {
    Matrix matrix(rows.size(), rows.front().size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
        std::ranges::copy(rows[row], matrix.row(row).begin());
    }
    return matrix;
}

TEST(Statistics, IntervalsAndExactTestsMatchSciPy) {
    const auto cases = expected_inference()["paired"];
    ASSERT_EQ(cases.size(), 8U);
    for (const auto& expected : cases) {
        const auto differences = expected["differences"].get<std::vector<double>>();
        const auto interval = confidence_interval(differences, 0.95);
        EXPECT_NEAR(standard_deviation(differences), expected["deviation"], 1e-12);
        EXPECT_NEAR(interval.low, expected["interval"][0], 1e-8);
        EXPECT_NEAR(interval.high, expected["interval"][1], 1e-8);
        EXPECT_NEAR(sign_flip_p_value(differences), expected["p"], 1e-12) << expected["differences"];
    }
}

TEST(Statistics, SpearmanWithTiesMatchesSciPy) {
    const auto expected = expected_inference()["correlation"];
    const auto correlation =
        spearman(expected["first"].get<std::vector<double>>(), expected["second"].get<std::vector<double>>());
    EXPECT_NEAR(correlation.coefficient, expected["coefficient"], 1e-12);
    EXPECT_NEAR(correlation.p_value, expected["p"], 1e-10);
}

TEST(Statistics, OneValueHasNoSpread) {
    const std::vector one = {3.0};
    EXPECT_TRUE(std::isnan(standard_deviation(one)));
    EXPECT_TRUE(std::isnan(confidence_interval(one, 0.95).low));
    EXPECT_EQ(sign_flip_p_value(one), 1);
}

TEST(LinearProbe, MatchesScikitLearn) {
    const auto expected = expected_inference()["probe"];
    const auto logits =
        linear_probe_logits(matrix_of(expected["embeddings"]), expected["labels"].get<std::vector<int>>(), 3,
                            matrix_of(expected["queries"]));
    EXPECT_THAT(logits.values, testing::Pointwise(testing::FloatNear(1e-3F), matrix_of(expected["logits"]).values));
}

} // namespace
} // namespace eigenscope::analysis
