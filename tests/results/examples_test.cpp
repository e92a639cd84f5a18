#include "core/results/query/examples.hpp"

#include <gmock/gmock.h>

namespace eigenscope::results {
namespace {

TEST(LeadInSeeds, CountsOnlyRowsThatBothScored) {
    const SeedVerdicts first{"A", {{.errors = {0, 0, 1, 0}}, {.errors = {0, 1, 1, 0}}}};
    const SeedVerdicts second{"B", {{.errors = {1, 1, 0, store::undefined}}, {.errors = {1, 0, 1, 0}}}};
    EXPECT_THAT(lead_in_seeds(first, second), testing::ElementsAre(2, 0, -1, 0));
}

} // namespace
} // namespace eigenscope::results
