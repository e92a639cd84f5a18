#include "core/analysis/directprobe/direct_probe.hpp"
#include "core/base/files.hpp"
#include "core/base/random.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace eigenscope::analysis {
namespace {

using testing::Contains;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Rows = std::vector<std::vector<float>>;

/// Centring rounds each coordinate to float32 once more.
constexpr double rounding = 1e-6;

Matrix matrix_from(const Rows& rows) {
    Matrix matrix(rows.size(), rows.front().size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
        std::ranges::copy(rows[row], matrix.row(row).begin());
    }
    return matrix;
}

DirectProbe probe_of(const Rows& rows, const std::vector<int>& labels, const Progress& progress = {}) {
    return direct_probe(matrix_from(rows), labels, progress);
}

auto gap(int a, int b, double distance) {
    return FieldsAre(a, b, DoubleNear(distance, rounding));
}

const nlohmann::json& reference_cases() {
    static const auto cases = nlohmann::json::parse(read_file(test::reference_folder("direct_probe") / "cases.json"));
    return cases;
}

/// Normal points with alternating labels.
std::pair<Rows, std::vector<int>> noise(std::size_t count, std::size_t dimensions) {
    Random random(1);
    Rows rows(count, std::vector<float>(dimensions));
    std::vector<int> labels;
    for (auto& row : rows) {
        std::ranges::generate(row, [&] { return random.normal(); });
        labels.push_back(static_cast<int>(labels.size() % 2));
    }
    return {rows, labels};
}

TEST(DirectProbe, TwoIntervalsApart) {
    const auto probe = probe_of({{0}, {1}, {3}, {4}}, {0, 0, 1, 1});
    EXPECT_THAT(probe.assignment, ElementsAre(0, 0, 1, 1));
    EXPECT_THAT(probe.distances, ElementsAre(gap(0, 1, 2)));
}

TEST(DirectProbe, AnIntervalBetweenTwoOthers) {
    const auto probe = probe_of({{0}, {1}, {10}, {11}, {5}, {6}}, {0, 0, 0, 0, 1, 1});
    EXPECT_THAT(probe.assignment, ElementsAre(0, 0, 1, 1, 2, 2));
    EXPECT_THAT(probe.clusters, ElementsAre(FieldsAre(0, 2), FieldsAre(0, 2), FieldsAre(1, 2)));
    EXPECT_THAT(probe.distances, ElementsAre(gap(0, 2, 4), gap(1, 2, 4)));
}

TEST(DirectProbe, ExclusiveOr) {
    const auto probe = probe_of({{0, 0}, {1, 1}, {0, 1}, {1, 0}}, {0, 0, 1, 1});
    EXPECT_THAT(probe.assignment, ElementsAre(0, 0, 1, 2));
    EXPECT_THAT(probe.distances, ElementsAre(gap(0, 1, std::sqrt(0.5)), gap(0, 2, std::sqrt(0.5))));
}

TEST(DirectProbe, AgreesWithLinearProgramming) {
    int inseparable = 0;
    for (const auto& expected : reference_cases()) {
        SCOPED_TRACE(expected["name"].get<std::string>());
        const auto probe = probe_of(expected["points"], expected["labels"]);
        ASSERT_EQ(probe.assignment, expected["assignment"].get<std::vector<int>>());
        ASSERT_EQ(probe.distances.size(), expected["distances"].size());
        for (std::size_t index = 0; index < probe.distances.size(); ++index) {
            const auto& pair = expected["distances"][index];
            EXPECT_THAT(probe.distances[index], gap(pair[0], pair[1], pair[2]));
        }
        inseparable += probe.clusters.size() > expected["classes"] ? 1 : 0;
    }
    EXPECT_GE(inseparable, 15);
    EXPECT_LT(inseparable, reference_cases().size());
}

TEST(DirectProbe, PredictsByTheNearestHull) {
    for (const auto& expected : reference_cases()) {
        SCOPED_TRACE(expected["name"].get<std::string>());
        const auto points = matrix_from(expected["points"]);
        const auto probe = direct_probe(points, expected["labels"].get<std::vector<int>>());
        const auto nearest = nearest_hulls(points, probe, matrix_from(expected["queries"]));
        ASSERT_EQ(nearest.size(), expected["queries"].size());
        for (std::size_t query = 0; query < nearest.size(); ++query) {
            const std::vector<double> distances = expected["query_distances"][query];
            EXPECT_NEAR(nearest[query].distance, std::ranges::min(distances), rounding);
            // Hulls of one label may overlap, so several can be nearest.
            EXPECT_NEAR(distances.at(nearest[query].cluster), std::ranges::min(distances), rounding);
        }
    }
}

TEST(DirectProbe, HullsThatOnlyTouchMeet) {
    const auto probe = probe_of({{0, 0}, {2, 2}, {1, 1}, {9, 0}}, {0, 0, 1, 1});
    EXPECT_THAT(probe.assignment, ElementsAre(0, 1, 2, 2));
}

TEST(DirectProbe, ScaleAndOffsetChangeNoCluster) {
    auto [rows, labels] = noise(60, 3);
    // The values are rounded to multiples of 1/1024, so that the changes below are exact.
    for (auto& row : rows) {
        std::ranges::for_each(row, [](float& value) { value = std::round(value * 1024) / 1024; });
    }
    const auto plain = probe_of(rows, labels);
    for (const float scale : {0x1p-70F, 0x1p70F}) {
        auto changed = rows;
        for (auto& row : changed) {
            std::ranges::for_each(row, [scale](float& value) { value = (value + 4096) * scale; });
        }
        const auto probe = probe_of(changed, labels);
        EXPECT_EQ(probe.assignment, plain.assignment);
        EXPECT_NEAR(probe.distances.front().distance / scale, plain.distances.front().distance, rounding);
    }
}

TEST(DirectProbe, ReportsIdenticalPointsWithDifferentLabels) {
    const auto probe = probe_of({{0}, {1}, {5}, {5}, {5}, {9}, {10}}, {0, 0, 0, 1, 1, 1, 1});
    EXPECT_THAT(probe.conflicts, ElementsAre(ElementsAre(2, 3, 4)));
    EXPECT_THAT(probe.assignment, ElementsAre(0, 0, 1, 2, 2, 3, 3));
    EXPECT_THAT(probe.distances, Contains(gap(1, 2, 0)));
    EXPECT_THAT(probe.notes, Contains(HasSubstr("first in rows 2 and 3")));
}

TEST(DirectProbe, TakesACompletelyCollapsedSet) {
    const auto probe = probe_of(Rows(1000, {3, 4}), noise(1000, 1).second);
    EXPECT_THAT(probe.clusters, ElementsAre(FieldsAre(0, 500), FieldsAre(1, 500)));
    EXPECT_THAT(probe.distances, ElementsAre(gap(0, 1, 0)));
    EXPECT_EQ(probe.conflicts.at(0).size(), 1000);
}

TEST(DirectProbe, WarnsThatFewPointsAreAlwaysSeparable) {
    const auto [rows, labels] = noise(33, 32);
    const auto probe = probe_of(rows, labels);
    EXPECT_EQ(probe.clusters.size(), 2);
    EXPECT_THAT(probe.notes, ElementsAre(HasSubstr("33 distinct points in 32 dimensions are separable under any")));
    const auto [many_rows, many_labels] = noise(40, 3);
    EXPECT_THAT(probe_of(many_rows, many_labels).notes, IsEmpty());
}

TEST(DirectProbe, LeavesOutRowsWithoutALabelAndSaysSo) {
    const auto probe = probe_of({{0}, {1}, {0.5}, {3}}, {0, 0, -1, 1});
    EXPECT_THAT(probe.assignment, ElementsAre(0, 0, -1, 1));
    EXPECT_THAT(probe.notes, Contains(HasSubstr("lack of a label: 1 row")));
}

TEST(DirectProbe, LeavesOutTooManyDistancesAndSaysSo) {
    Rows rows;
    for (int position = 0; position < 1100; ++position) {
        rows.push_back({static_cast<float>(position)});
    }
    // Each label has two points, with others between them.
    std::vector<int> labels(rows.size());
    std::ranges::generate(labels, [next = 0]() mutable { return next++ % 550; });
    const auto probe = probe_of(rows, labels);
    EXPECT_EQ(probe.clusters.size(), 1100);
    EXPECT_THAT(probe.distances, IsEmpty());
    EXPECT_THAT(probe.notes, Contains(HasSubstr("distances are left out")));
}

TEST(DirectProbe, RefusesBadInput) {
    const auto error_of = [](const Rows& rows, const std::vector<int>& labels) {
        return test::input_error_of([&] { probe_of(rows, labels); });
    };
    EXPECT_THAT(error_of({{0}, {1}}, {0, 0}), HasSubstr("at least two"));
    EXPECT_THAT(error_of({{0}, {1}}, {0, 1, 1}), HasSubstr("3 labels for 2 rows"));
    EXPECT_THAT(error_of({{0}, {std::nanf("")}}, {0, 1}), HasSubstr("row"));
    const auto points = matrix_from({{0}, {1}});
    const auto probe = direct_probe(points, std::vector{0, 1});
    EXPECT_THAT(test::input_error_of([&] { nearest_hulls(points, probe, Matrix(1, 2)); }), HasSubstr("2 dimensions"));
}

TEST(DirectProbe, ReportsProgressAndStopsWhenCancelled) {
    const auto [rows, labels] = noise(200, 3);
    std::stop_source stop;
    std::uint64_t last_merge = 0;
    const auto watch = [&](std::string_view activity, std::uint64_t done, std::uint64_t /*total*/) {
        last_merge = activity == "Merging clusters" ? done : last_merge;
        if (last_merge == 10) {
            stop.request_stop();
        }
    };
    EXPECT_THROW(probe_of(rows, labels, {.on_advance = watch, .stop = stop.get_token()}), Cancelled);
    EXPECT_EQ(last_merge, 10);
}

} // namespace
} // namespace eigenscope::analysis
