#include "core/analysis/stats/difference.hpp"
#include "core/analysis/stats/over_tasks.hpp"
#include "core/analysis/stats/scores.hpp"
#include "core/base/files.hpp"
#include "core/base/named.hpp"
#include "tests/analysis/simulated_studies.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace eigenscope::analysis {
namespace {

nlohmann::json cases(const std::string& name) {
    return nlohmann::json::parse(read_file(test::reference_folder("differences") / "cases.json")).at(name);
}

SeedValues side_of(const nlohmann::json& expected, const std::string& side) {
    const auto field = find_named(class_metrics(), "metric", expected["metric"].get<std::string>()).field;
    const std::vector<int> labels = expected["labels"];
    SeedValues values;
    for (const std::vector<int> predictions : expected[side]) {
        values.seeds.push_back(std::ssize(values.seeds));
        values.values.push_back(score(labels, predictions, 1).*field);
        values.without_row.push_back(
            std::make_shared<std::vector<double>>(leave_one_out_scores(labels, predictions, 1, field)));
    }
    return values;
}

TEST(Differences, MatchABruteForceJackknife) {
    for (const auto& expected : cases("jackknife")) {
        SeedValues first = side_of(expected, "first");
        const Difference difference = difference_of(first, side_of(expected, "second"));
        EXPECT_NEAR(difference.estimate, expected["estimate"], 1e-12);
        EXPECT_NEAR(difference.interval().high - difference.estimate, expected["reach"], 1e-9);
        first.without_row.clear();
        EXPECT_NEAR(difference_of(first, side_of(expected, "second")).p_value(), expected["p_over_seeds"], 1e-8);
    }
}

TEST(Differences, AgreeWithTheMultiBootstrapWhereSeedsAreMany) {
    const auto expected = cases("bootstrap");
    const auto [low, high] = difference_of(side_of(expected, "first"), side_of(expected, "second")).interval();
    EXPECT_NEAR((high - low) / 2 / expected["reach"].get<double>(), 1, 0.05);
}

TEST(Differences, AreCorrectedAsHolmHasIt) {
    // With a variance of 1 from the rows alone, these have p = 0.01, 0.04 and 0.03. One seed cannot be tested.
    const std::vector<Difference> family{{.estimate = 2.5758293, .row_variance = 1},
                                         {.estimate = -2.0537489, .row_variance = 1},
                                         {.estimate = 2.1700904, .row_variance = 1},
                                         difference_of({{1}, {9}}, {{1}, {0}})};
    const auto tests = holm(family);
    for (std::size_t index = 0; const double adjusted : {0.03, 0.06, 0.06}) {
        EXPECT_NEAR(tests[index].p_value, adjusted, 1e-6);
        const auto [low, high] = family[index].interval(tests[index].alpha);
        EXPECT_EQ(tests[index].significant, index == 0);
        EXPECT_EQ(low > 0 || high < 0, index == 0);
        ++index;
    }
    EXPECT_FALSE(tests[3].significant);
}

TEST(Differences, NeedAsManySeedsAsAPairedTTest) {
    const auto sample_size =
        sample_size_for_power(difference_of({{1, 2, 3}, {0, 1, 2}}, {{1, 2, 3}, {0, 0, 0}}), significance);
    EXPECT_EQ(sample_size.value_or(SampleSize()).seeds, cases("seeds"));
}

TEST(OverTasks, MatchesSciPy) {
    const auto expected = cases("tasks");
    for (const auto& [estimate, name] :
         {std::pair(interquartile_mean(expected["first"]), "iqm"),
          {probability_of_improvement(expected["first"], expected["second"]), "improvement"}}) {
        EXPECT_NEAR(estimate.value, expected[name], 1e-12);
        EXPECT_LT(estimate.interval.low, estimate.value);
        EXPECT_GT(estimate.interval.high, estimate.value);
    }
}

TEST(SimulatedTests, FalsePositivesAreAtMostOneInTwentyWithoutADifference) {
    constexpr int studies = 600;
    const double limit = significance + 2 * std::sqrt(significance * (1 - significance) / studies);
    for (const test::Scenario& scenario : test::scenarios) {
        for (const std::size_t seeds : {3, 5, 10}) {
            EXPECT_LE(test::share_significant({scenario, seeds, 200}, studies), limit) << scenario.name << ' ' << seeds;
        }
    }
    EXPECT_LE(test::share_significant({test::scenarios[2], 5, 200, 6}, studies), limit);
}

TEST(SimulatedTests, FindFivePointsWithFiveSeeds) {
    EXPECT_GT(test::share_significant({.scenario = test::scenarios[0], .seeds = 5, .gain = 0.05}, 200), 0.8);
}

} // namespace
} // namespace eigenscope::analysis
