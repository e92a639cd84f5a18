#include "core/analysis/changes/changed_groups.hpp"
#include "core/analysis/projection/density.hpp"
#include "tests/analysis/cases.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

namespace eigenscope::analysis {
namespace {

using enum ChangedGroup::Change;
using testing::ElementsAre;

constexpr std::size_t topic_rows = 80;

std::vector<std::uint32_t> rows_from(std::size_t first, std::size_t count) {
    std::vector<std::uint32_t> rows(count);
    std::iota(rows.begin(), rows.end(), first);
    return rows;
}

/// Eight topics, each with a direction of its own. The parameter is the seed of the rows' offsets from those.
class Planted : public testing::TestWithParam<int> {
protected:
    Planted() : before(test::normal_matrix(8 * topic_rows, 48, GetParam())) {
        for (std::size_t row = 0; row < before.rows; ++row) {
            before.row(row)[row / topic_rows] += 10;
        }
        // Fine-tuning moves every row a little.
        after = before;
        std::ranges::transform(after.values, test::normal_matrix(after.rows, after.columns, 100).values,
                               after.values.begin(), [](float value, float noise) { return value + 0.3F * noise; });
    }

    void move_to(const std::vector<std::uint32_t>& rows, std::size_t direction) {
        for (const std::uint32_t row : rows) {
            after.row(row)[row / topic_rows] -= 10;
            after.row(row)[direction] += 10;
        }
    }

    Matrix before;
    Matrix after;
};
INSTANTIATE_TEST_SUITE_P(Seeds, Planted, testing::Range(1, 5));

TEST_P(Planted, NoGroupIsFoundWhereNoneChanged) {
    EXPECT_THAT(changes_between(before, after).groups, testing::IsEmpty());
    const Changes none = changes_between(before, before);
    EXPECT_THAT(none.groups, testing::IsEmpty());
    EXPECT_THAT(none.lost, testing::Each(0));

    // Without topics, communities are arbitrary, and a little noise draws others.
    const Matrix shapeless = test::normal_matrix(640, 48, GetParam());
    for (std::size_t row = 0; row < after.rows; ++row) {
        after.row(row)[row / topic_rows] -= 10;
    }
    EXPECT_THAT(changes_between(shapeless, after).groups, testing::IsEmpty());
}

TEST(ChangedGroups, AMergeThatCommunitiesCutIntoSlicesIsOneGroup) {
    for (int seed = 1; seed <= 20; ++seed) {
        Matrix before = test::normal_matrix(600, 16, seed);
        Matrix after = before;
        for (std::size_t row = 0; row < before.rows; ++row) {
            before.row(row)[row / 150] += 12;
            after.row(row)[row < 300 ? 0 : row / 150] += 12;
        }
        const auto groups = changes_between(before, after).groups;
        EXPECT_EQ(groups.size(), 1U) << seed;
        EXPECT_EQ(groups.at(0).change, merged) << seed;
        EXPECT_EQ(groups.at(0).rows().size(), 300U) << seed;
    }
}

TEST_P(Planted, AMergeASplitAndATearAreFoundRowForRow) {
    move_to(rows_from(topic_rows, topic_rows), 0);
    move_to(rows_from(2 * topic_rows, 35), 20);
    move_to(rows_from(4 * topic_rows, 12), 5);
    const Changes changes = changes_between(before, after);
    ASSERT_EQ(changes.groups.size(), 3U);
    EXPECT_EQ(changes.groups[0].change, merged);
    EXPECT_THAT(changes.groups[0].parts,
                testing::UnorderedElementsAre(rows_from(0, topic_rows), rows_from(topic_rows, topic_rows)));
    EXPECT_EQ(changes.groups[1].change, split);
    EXPECT_THAT(changes.groups[1].parts,
                ElementsAre(rows_from(2 * topic_rows + 35, 45), rows_from(2 * topic_rows, 35)));
    EXPECT_EQ(changes.groups[2].change, torn);
    EXPECT_EQ(changes.groups[2].rows(), rows_from(4 * topic_rows, 12));
    EXPECT_GT(changes.lost[4 * topic_rows], changes.lost[7 * topic_rows]);
}

TEST_P(Planted, ScatteredRowsAreTornFromTheirTopic) {
    for (std::uint32_t row = 0; row < 14; ++row) {
        move_to({row}, 1 + row % 7);
    }
    const Changes changes = changes_between(before, after);
    ASSERT_EQ(changes.groups.size(), 1U);
    EXPECT_EQ(changes.groups[0].change, torn);
    EXPECT_EQ(changes.groups[0].rows(), rows_from(0, 14));
    EXPECT_EQ(changes.groups[0].left, rows_from(14, topic_rows - 14));
}

TEST(Changes, FewRowsHaveLostNeighboursButNoGroups) {
    for (const std::size_t rows : {1, 2, 15}) {
        const Changes changes = changes_between(test::normal_matrix(rows, 4, 1), test::normal_matrix(rows, 9, 2));
        EXPECT_EQ(changes.lost.size(), rows);
        EXPECT_THAT(changes.groups, testing::IsEmpty());
    }
}

TEST(Changes, TheMeanCosineOfPairsLeavesOutEachRowsOwn) {
    Matrix vectors(4, 2);
    vectors.values = {2, 0, 0, 3, 1, 1, -5, 0};
    EXPECT_NEAR(mean_pair_cosine(vectors, rows_from(0, 3)), std::sqrt(2.0) / 3, 1e-7);
}

/// Normal clouds of 500 points, around these places on a line.
Map clouds_at(const std::vector<float>& places) {
    const Matrix offsets = test::normal_matrix(500 * places.size(), 2, 1);
    Map map;
    for (std::size_t point = 0; point < offsets.rows; ++point) {
        map.push_back({places[point / 500] + offsets.row(point)[0], offsets.row(point)[1]});
    }
    return map;
}

TEST(Density, NearCloudsAreOneRegionFromAfarAndTwoFromNearby) {
    const std::vector<Region> regions = regions_of(clouds_at({0, 6, 100}));
    const auto sizes_at = [&](float bandwidth) {
        std::vector<std::size_t> sizes;
        for (const Region& region : regions) {
            sizes.insert(sizes.end(), region.bandwidth == bandwidth ? 1 : 0, region.points.size());
        }
        return sizes;
    };
    EXPECT_THAT(sizes_at(regions.front().bandwidth), ElementsAre(1000, 500));
    EXPECT_NEAR(regions[1].peak.x, 100, 1);
    EXPECT_THAT(sizes_at(regions.back().bandwidth),
                testing::AllOf(testing::SizeIs(3), testing::Each(testing::AllOf(testing::Ge(490), testing::Le(510)))));
}

TEST(Density, TheContoursOfANormalCloudAreItsQuartileCircles) {
    std::vector<double> radii;
    for (const Map& line : density_contours(clouds_at(std::vector(20, 0.F)))) {
        radii.push_back(std::transform_reduce(line.begin(), line.end(), 0.0, std::plus(),
                                              [](Point point) { return std::hypot(point.x, point.y); }) /
                        line.size());
    }
    // A share p of a standard normal lies within the radius √(−2 ln(1 − p)).
    EXPECT_THAT(radii, testing::Pointwise(testing::DoubleNear(0.05), {1.665, 1.177, 0.759}));
}

} // namespace
} // namespace eigenscope::analysis
