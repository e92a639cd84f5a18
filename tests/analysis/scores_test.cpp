#include "core/analysis/stats/scores.hpp"
#include "tests/analysis/cases.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace eigenscope::analysis {
namespace {

TEST(Scores, MatchScikitLearn) {
    for (const auto& expected : test::measure_cases("scores.json")) {
        const Scores actual =
            score(expected["labels"].get<std::vector<int>>(), expected["predictions"].get<std::vector<int>>(), 1);
        EXPECT_NEAR(actual.accuracy, expected["accuracy"], 1e-12);
        EXPECT_NEAR(actual.f1, expected["f1"], 1e-12);
        EXPECT_NEAR(actual.macro_f1, expected["macro_f1"], 1e-12);
        EXPECT_NEAR(actual.micro_f1, expected["micro_f1"], 1e-12);
        EXPECT_NEAR(actual.mcc, expected["mcc"], 1e-12);
    }
}

TEST(Scores, LeaveOutRowsWithoutALabel) {
    const Scores actual = score(std::vector{0, -1, 1, 1}, std::vector{0, 0, 1, 0});
    EXPECT_DOUBLE_EQ(actual.accuracy, 2.0 / 3);
    EXPECT_THAT(actual.f1, testing::IsNan());
    EXPECT_THAT(score(std::vector{-1}, std::vector{0}).accuracy, testing::IsNan());
}

TEST(Scores, ReadPredictionsFromLogits) {
    Matrix logits(2, 2);
    logits.values = {0, std::log(3.F), 500, 500};
    EXPECT_THAT(predicted_classes(logits), testing::ElementsAre(1, 0));
    EXPECT_THAT(confidences(logits), testing::Pointwise(testing::DoubleNear(1e-7), {0.75, 0.5}));
}

} // namespace
} // namespace eigenscope::analysis
