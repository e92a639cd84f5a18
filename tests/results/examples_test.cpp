#include "core/results/examples/examples.hpp"

#include <gmock/gmock.h>

namespace eigenscope::results {
namespace {

TEST(LeadInSeeds, CountsOnlyRowsThatBothScored) {
    const MethodPredictions first{"A", {{.errors = {0, 0, 1, 0}}, {.errors = {0, 1, 1, 0}}}};
    const MethodPredictions second{"B", {{.errors = {1, 1, 0, store::undefined}}, {.errors = {1, 0, 1, 0}}}};
    EXPECT_THAT(lead_in_seeds(first, second), testing::ElementsAre(2, 0, -1, 0));
}

TEST(LeadInSeeds, PairsRunsByTheirSeed) {
    const MethodPredictions first{
        "A", {{.errors = {0, 1}, .seed = 1}, {.errors = {1, 0}, .seed = 2}, {.errors = {1, 1}, .seed = 3}}};
    const MethodPredictions second{"B", {{.errors = {1, 0}, .seed = 3}, {.errors = {1, 1}, .seed = 2}}};
    EXPECT_EQ(paired_by_seed(first, second).size(), 2U);
    EXPECT_THAT(lead_in_seeds(first, second), testing::ElementsAre(0, 0));
    EXPECT_THAT(lead_in_seeds(first, {"C", {second.seeds[1]}}), testing::ElementsAre(0, 1));
    EXPECT_THAT(lead_in_seeds(first, {"D", {{.errors = {1, 1}, .seed = 4}}}), testing::ElementsAre(0, 0));
}

TEST(LeadInSeeds, TwoSingleRunsAreComparedWhateverTheirSeeds) {
    EXPECT_THAT(lead_of({.errors = {0, 1, 1}, .seed = 1}, {.errors = {1, 0, 1}, .seed = 2}),
                testing::ElementsAre(1, -1, 0));
}

} // namespace
} // namespace eigenscope::results
