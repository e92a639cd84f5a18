#include "core/results/examples.hpp"

#include <gmock/gmock.h>

namespace eigenscope::results {
namespace {

TEST(LeadInSeeds, CountsOnlyRowsThatBothScored) {
    using enum Verdicts::Outcome;
    const SeedVerdicts first{"A",
                             {{.outcomes = {right, right, wrong, right}}, {.outcomes = {right, wrong, wrong, right}}}};
    const SeedVerdicts second{
        "B", {{.outcomes = {wrong, wrong, right, unknown}}, {.outcomes = {wrong, right, wrong, right}}}};
    EXPECT_THAT(lead_in_seeds(first, second), testing::ElementsAre(2, 0, -1, 0));
}

} // namespace
} // namespace eigenscope::results
