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

TEST(Statistics, TheStandardDeviationMatchesNumPy) {
    const auto expected = expected_inference()["spread"];
    EXPECT_NEAR(standard_deviation(expected["values"].get<std::vector<double>>()), expected["deviation"], 1e-12);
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
