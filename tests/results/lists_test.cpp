#include "core/results/wording/lists.hpp"

#include <gtest/gtest.h>

namespace eigenscope::results {
namespace {

TEST(Lists, OfLayersHaveOneAndBeforeTheLastSpan) {
    EXPECT_EQ(layers_words({6}), "layer 6");
    EXPECT_EQ(layers_words({5, 6}), "layers 5 and 6");
    EXPECT_EQ(layers_words({4, 5, 6}), "layers 4 to 6");
    EXPECT_EQ(layers_words({4, 5, 24}), "layers 4, 5 and 24");
    EXPECT_EQ(layers_words({0, 1, 2, 7, 11, 12}), "layers 0 to 2, 7, 11 and 12");
}

} // namespace
} // namespace eigenscope::results
