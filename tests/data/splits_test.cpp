#include "core/base/random.hpp"
#include "core/data/splits.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace eigenscope::data {
namespace {

using test::input_error_of;
using testing::ElementsAre;
using testing::HasSubstr;

/// A random task: four uneven classes, and a pool that leaves out every tenth row.
class SplitProperty : public testing::TestWithParam<int> {
protected:
    SplitProperty() {
        labels.resize(400 + random.below(600));
        for (std::size_t row = 0; row < labels.size(); ++row) {
            labels[row] = static_cast<int>(std::min(random.below(4), random.below(4)));
            if (row % 10 != 0) {
                pool.push_back(row);
            }
        }
    }

    double count_of(const Rows& rows, int label) const {
        return static_cast<double>(std::ranges::count_if(rows, [&](auto row) { return labels[row] == label; }));
    }

    void expect_proportional(const Rows& rows, double slack) const {
        for (int label = 0; label < 4; ++label) {
            EXPECT_NEAR(count_of(rows, label), count_of(pool, label) * rows.size() / pool.size(), slack);
        }
    }

    void expect_partition(const Split& split) const {
        Rows both;
        std::ranges::merge(split.train, split.eval, std::back_inserter(both));
        EXPECT_EQ(both, pool);
    }

    std::uint64_t seed = GetParam();
    Random random{seed};
    std::vector<int> labels;
    Rows pool;
};

TEST_P(SplitProperty, SplitsAreStratifiedAndFollowTheSeedAlone) {
    const auto split = stratified_split(labels, pool, 0.2, seed);
    expect_partition(split);
    EXPECT_EQ(split.eval.size(), std::lround(0.2 * pool.size()));
    // Each class is within half a row of a common share, so four classes stray by 1.5 rows at most.
    expect_proportional(split.eval, 1.5);
    EXPECT_NE(stratified_split(labels, pool, 0.2, seed + 100).eval, split.eval);
    std::ranges::for_each(labels, [](int& label) { label = 3 - label; });
    EXPECT_EQ(stratified_split(labels, pool, 0.2, seed).eval, split.eval);
}

TEST_P(SplitProperty, GroupsStayOnOneSide) {
    std::vector<std::string> groups(labels.size());
    std::ranges::generate(groups, [&] { return std::to_string(random.below(200)); });
    const auto split = stratified_split(labels, pool, 0.25, seed, groups);
    expect_partition(split);
    EXPECT_NEAR(split.eval.size(), 0.25 * pool.size(), 0.02 * pool.size());
    expect_proportional(split.eval, 0.02 * pool.size());
    std::set<std::string> in_eval;
    std::ranges::for_each(split.eval, [&](auto row) { in_eval.insert(groups[row]); });
    EXPECT_TRUE(std::ranges::none_of(split.train, [&](auto row) { return in_eval.contains(groups[row]); }));
}

TEST_P(SplitProperty, SubsetsAreNestedAndHoldEveryClass) {
    const auto small = stratified_subset(labels, pool, 4, seed);
    const auto large = stratified_subset(labels, pool, 250, seed);
    const std::vector<std::string> names(4);
    const auto even = subset_per_class(labels, pool, 5, seed, names);
    EXPECT_EQ(large.size(), 250U);
    EXPECT_TRUE(std::ranges::includes(pool, large));
    EXPECT_TRUE(std::ranges::includes(large, small));
    expect_proportional(large, 1.5);
    for (int label = 0; label < 4; ++label) {
        EXPECT_EQ(count_of(small, label), 1);
        EXPECT_EQ(count_of(even, label), 5);
    }
    EXPECT_EQ(stratified_subset(labels, pool, pool.size(), seed), pool);
}

TEST_P(SplitProperty, NoiseChangesExactlyTheRowsThatItReports) {
    const auto low = add_label_noise(labels, pool, 4, 0.05, seed);
    const auto high = add_label_noise(labels, pool, 4, 0.3, seed);
    EXPECT_EQ(high.flipped.size(), std::lround(0.3 * pool.size()));
    EXPECT_TRUE(std::ranges::includes(pool, high.flipped));
    for (std::size_t row = 0; row < labels.size(); ++row) {
        ASSERT_EQ(high.labels[row] != labels[row], std::ranges::binary_search(high.flipped, row));
        ASSERT_THAT(high.labels[row], testing::AnyOf(0, 1, 2, 3));
    }
    EXPECT_TRUE(std::ranges::all_of(low.flipped, [&](auto row) { return low.labels[row] == high.labels[row]; }));
}

INSTANTIATE_TEST_SUITE_P(Seeds, SplitProperty, testing::Range(0, 8));

TEST(Splits, NoiseDrawsTheOtherClassesEvenly) {
    const std::vector<int> labels(9000, 1);
    const auto noisy = add_label_noise(labels, all_rows(9000), 4, 1, 0).labels;
    for (const int label : {0, 2, 3}) {
        // Four standard deviations of a binomial with n = 9000 and p = 1/3.
        EXPECT_NEAR(std::ranges::count(noisy, label), 3000, 180);
    }
}

TEST(Splits, EveryClassKeepsARowInTrain) {
    const std::vector<int> labels = {0, 0, 0, 0, 1};
    EXPECT_THAT(stratified_split(labels, all_rows(5), 0.9, 0).train, ElementsAre(testing::Lt(4U), 4));
}

TEST(Splits, RefuseWhatCannotBeDone) {
    const std::vector<int> labels = {0, 0, 1};
    const std::vector<std::string> names = {"common", "rare"};
    const std::vector<std::string> one_group(3, "g");
    const auto pool = all_rows(3);
    EXPECT_THAT(input_error_of([&] { stratified_split(labels, pool, 20, 0); }), HasSubstr("between 0 and 1"));
    EXPECT_THAT(input_error_of([&] { stratified_split(labels, pool, 0.1, 0); }), HasSubstr("leaves none"));
    EXPECT_THAT(input_error_of([&] { stratified_split(labels, pool, 0.5, 0, one_group); }), HasSubstr("one group"));
    EXPECT_THAT(input_error_of([&] { stratified_subset(labels, pool, 4, 0); }), HasSubstr("only 3"));
    EXPECT_THAT(input_error_of([&] { subset_per_class(labels, pool, 2, 0, names); }), HasSubstr("'rare' has only 1"));
    EXPECT_THAT(input_error_of([&] { add_label_noise(labels, pool, 2, 10, 0); }), HasSubstr("0.1 for 10%"));
}

TEST(Splits, DuplicatesIgnoreCaseAndSpacingButNotTheBoundaryOfAPair) {
    const std::vector<Example> examples = {{"a b", "c"}, {"a", "b c"}, {" A  B", "C"}, {"É", "c"}, {"e\u0301", "c"}};
    EXPECT_THAT(distinct_rows(examples), ElementsAre(0, 1, 3));
    EXPECT_THAT(overlapping_rows(std::span(examples).first(1), examples), ElementsAre(0, 2));
}

} // namespace
} // namespace eigenscope::data
