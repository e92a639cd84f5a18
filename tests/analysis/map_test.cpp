#include "core/analysis/neighbours.hpp"
#include "core/analysis/projection/map_quality.hpp"
#include "core/analysis/projection/pca.hpp"
#include "core/analysis/projection/repulsion.hpp"
#include "tests/analysis/cases.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace eigenscope::analysis {
namespace {

Map map_of(const nlohmann::json& rows) {
    Map map;
    for (const auto& row : rows) {
        map.push_back({row[0], row[1]});
    }
    return map;
}

bool is_finite(const Map& map) {
    return std::ranges::all_of(map, [](Point point) { return std::isfinite(point.x) && std::isfinite(point.y); });
}

Map project(std::string_view name, const Matrix& embeddings, const spec::Values& settings = {}, const Map& earlier = {},
            double kept = 0) {
    const Projection& projection = find_projection(name);
    return projection
        .project({.embeddings = embeddings,
                  .settings = projection.resolved(settings),
                  .earlier = earlier,
                  .neighbours_kept = kept})
        .points;
}

/// The error of the forces as a share of their size, and the ratio of the totals, against a sum over all pairs.
std::pair<double, double> repulsion_errors(const Map& points) {
    const Repulsion actual = repulsion(points);
    double total = 0;
    double error = 0;
    double size = 0;
    for (std::size_t row = 0; row < points.size(); ++row) {
        double x = 0;
        double y = 0;
        for (const Point& other : points) {
            const double q = 1 / (1 + std::pow(points[row].x - other.x, 2) + std::pow(points[row].y - other.y, 2));
            total += q;
            x += q * q * (points[row].x - other.x);
            y += q * q * (points[row].y - other.y);
        }
        error += std::hypot(actual.forces[row].x - x, actual.forces[row].y - y);
        size += std::hypot(x, y);
    }
    return {error / size, actual.total / (total - points.size())};
}

TEST(Neighbours, MatchScikitLearn) {
    const auto expected = test::measure_cases("map.json");
    const Neighbours actual = nearest_neighbours({test::matrix_of(expected["embeddings"]), Distance::euclidean}, 5);
    for (std::size_t index = 0; index < expected["neighbours"].size() * 5; ++index) {
        ASSERT_EQ(actual.found.at(index).row, expected["neighbours"][index / 5][index % 5]);
    }
}

TEST(Neighbours, OfDirectionsAreScikitLearnsByCosine) {
    const auto expected = test::measure_cases("lengths.json");
    const Neighbours actual = nearest_neighbours(test::matrix_of(expected["embeddings"]), 10);
    // The first row is all zeros, so every row is as near to it as any other.
    for (std::size_t index = 10; index < expected["neighbours"].size() * 10; ++index) {
        ASSERT_EQ(actual.found.at(index).row, expected["neighbours"][index / 10][index % 10]);
    }
}

TEST(Neighbours, TheSearchOfLargeSetsFindsNearlyAll) {
    const Matrix points = test::normal_matrix(2 * exact_search_limit, 12, 1);
    const Neighbours actual = nearest_neighbours(points, 10);
    int found = 0;
    for (std::size_t row = 0; row < 100; ++row) {
        for (const Neighbour& neighbour : neighbours_of(points, row, 10)) {
            found += std::ranges::count(actual.of(row), neighbour.row, &Neighbour::row);
        }
    }
    EXPECT_GE(found, 950);
}

TEST(Neighbours, TheIndexResolvesCollapsedClassesAndRepeatedRows) {
    // Two tight clusters far apart would be two points if the rows themselves were rounded to 8 bits.
    Matrix points = test::normal_matrix(6000, 30, 1);
    for (std::size_t row = 0; row < points.rows; ++row) {
        points.row(row)[row % 2] += 1000;
    }
    const Neighbours actual = quick_neighbours(points, 10);
    std::size_t found = 0;
    for (std::size_t row = 0; row < 100; ++row) {
        found += shared_neighbours(actual.of(row), neighbours_of(points, row, 10), 10);
    }
    EXPECT_GE(found, 950U);

    std::ranges::fill(std::span(points.values).subspan(30 * 20), 1.F);
    const Neighbours repeated = quick_neighbours(points, 90);
    EXPECT_NEAR(repeated.of(5999).back().squared_distance, 0, 1e-20);
    EXPECT_EQ(std::ranges::count(repeated.of(5999), 5999U, &Neighbour::row), 0);
}

TEST(Pca, MatchesScikitLearnUpToSign) {
    for (const auto& expected : test::measure_cases("embeddings.json")) {
        const PrincipalMap actual = principal_map(test::matrix_of(expected["after"]));
        const Map reference = map_of(expected["pca"]);
        const float sign_x = std::copysign(1.F, actual.points[0].x * reference[0].x);
        const float sign_y = std::copysign(1.F, actual.points[0].y * reference[0].y);
        for (std::size_t row = 0; row < reference.size(); ++row) {
            ASSERT_NEAR(actual.points[row].x * sign_x, reference[row].x, 1e-5);
            ASSERT_NEAR(actual.points[row].y * sign_y, reference[row].y, 1e-5);
        }
        EXPECT_NEAR(actual.explained[1], expected["pca_explained"][1], 1e-9);
    }
}

TEST(Alignment, UndoesAMirroredRotation) {
    const Map reference{{1, 0}, {-2, 1}, {1, -1}};
    Map turned;
    for (const auto [x, y] : reference) {
        turned.push_back({0.6F * x + 0.8F * y + 5, 0.8F * x - 0.6F * y});
    }
    const Map actual = aligned(turned, reference);
    for (std::size_t row = 0; row < reference.size(); ++row) {
        EXPECT_NEAR(std::hypot(actual[row].x - reference[row].x, actual[row].y - reference[row].y), 0, 1e-5);
    }
}

TEST(Trustworthiness, MatchesScikitLearn) {
    const auto expected = test::measure_cases("map.json");
    const Trustworthiness actual = trustworthiness(test::matrix_of(expected["embeddings"]), map_of(expected["map"]));
    EXPECT_NEAR(actual.value, expected["trustworthiness"], 1e-6);
    EXPECT_EQ(actual.scored_rows, 600U);
}

TEST(Repulsion, IsCloseToTheSumOverAllPairs) {
    const auto [force_error, total_ratio] = repulsion_errors(map_of(test::measure_cases("map.json")["map"]));
    EXPECT_NEAR(total_ratio, 1, 0.01);
    EXPECT_LT(force_error, 0.01);
}

TEST(Repulsion, OnAGridIsCloseAtEverySizeThatAMapGoesThrough) {
    const Matrix places = test::normal_matrix(2000, 2, 1);
    for (const float scale : {1e-4F, 0.1F, 1.F, 4.F, 12.F}) {
        Map points;
        for (std::size_t row = 0; row < places.rows; ++row) {
            points.push_back({scale * (places.row(row)[0] + static_cast<float>(row % 3)), scale * places.row(row)[1]});
        }
        const auto [force_error, total_ratio] = repulsion_errors(points);
        EXPECT_NEAR(total_ratio, 1, 0.01) << scale;
        EXPECT_LT(force_error, 0.05) << scale;
    }
}

TEST(Tsne, IsAsTrustworthyAsScikitLearns) {
    const auto expected = test::measure_cases("map.json");
    const Matrix embeddings = test::matrix_of(expected["embeddings"]);
    EXPECT_GT(trustworthiness(embeddings, project("tsne", embeddings)).value,
              expected["trustworthiness"].get<double>() - 0.005);
}

TEST(Umap, IsAsTrustworthyAsUmapLearns) {
    // The mean of umap-learn 0.6 with the cosine and its defaults over five seeds, on the same rows. It takes a minute
    // to compile, so the figure is not computed anew; tests/bench/maps.py compares the two side by side.
    constexpr double reference = 0.9920;
    const Matrix embeddings = test::matrix_of(test::measure_cases("map.json")["embeddings"]);
    EXPECT_GT(trustworthiness(embeddings, project("umap", embeddings)).value, reference - 0.005);
}

class Layouts : public testing::TestWithParam<const char*> {
protected:
    const spec::Values brief{{"iterations", 30}};
};
INSTANTIATE_TEST_SUITE_P(Each, Layouts, testing::Values("tsne", "umap"));

TEST_P(Layouts, RepeatFromASeed) {
    const Matrix embeddings = test::normal_matrix(2500, 8, 1);
    const Map first = project(GetParam(), embeddings, {{"iterations", 30}, {"seed", 4}});
    EXPECT_EQ(first, project(GetParam(), embeddings, {{"iterations", 30}, {"seed", 4}}));
    EXPECT_NE(first, project(GetParam(), embeddings, {{"iterations", 30}, {"seed", 5}}));
}

TEST_P(Layouts, IgnoreTheLengthsOfTheRowsUnlessTheDistanceIsEuclidean) {
    Matrix embeddings = test::normal_matrix(100, 8, 1);
    std::ranges::for_each(embeddings.values, [](float& value) { value += 10; });
    Matrix stretched = embeddings;
    // Powers of two leave each direction exactly as it was.
    for (std::size_t row = 0; row < stretched.rows; ++row) {
        std::ranges::for_each(stretched.row(row), [&](float& value) { value = std::ldexp(value, row % 7); });
    }
    EXPECT_EQ(project(GetParam(), stretched, brief), project(GetParam(), embeddings, brief));
    const Space by_length(stretched, Distance::euclidean);
    EXPECT_GT(trustworthiness(by_length, project(GetParam(), stretched, {{"metric", "euclidean"}})).value,
              trustworthiness(by_length, project(GetParam(), stretched)).value + 0.3);
}

TEST_P(Layouts, MapTinyAndConstantSets) {
    for (const std::size_t rows : {0, 1, 2, 3, 4, 7}) {
        const Map map = project(GetParam(), test::normal_matrix(rows, rows % 2 == 0 ? 1 : 5, 1));
        EXPECT_EQ(map.size(), rows);
        EXPECT_TRUE(is_finite(map)) << rows;
    }
    EXPECT_EQ(project(GetParam(), Matrix(200, 5)), Map(200));
}

TEST_P(Layouts, SeparateClassesThatCollapsedToPoints) {
    for (const auto& [rows, scale] : {std::pair(400U, 1e-30F), {400, 1}, {400, 1e30F}, {2400, 1}}) {
        Matrix collapsed(rows, 70);
        std::ranges::fill(std::span(collapsed.values).first(rows / 2 * 70), scale);
        const Map map = project(GetParam(), collapsed);
        ASSERT_TRUE(is_finite(map));
        Matrix places(rows, 2);
        for (std::size_t row = 0; row < rows; ++row) {
            std::ranges::copy(std::array{map[row].x, map[row].y}, places.row(row).begin());
        }
        const Neighbours nearest = nearest_neighbours({places, Distance::euclidean}, 1);
        for (std::size_t row = 0; row < rows; ++row) {
            ASSERT_EQ(nearest.of(row)[0].row < rows / 2, row < rows / 2) << scale;
        }
    }
}

TEST_P(Layouts, KeepTheMapOfVectorsThatKeptTheirNeighbours) {
    const Matrix before = test::matrix_of(test::measure_cases("map.json")["embeddings"]);
    const Map earlier = project(GetParam(), before);
    Matrix turned = before;
    for (std::size_t row = 0; row < turned.rows; ++row) {
        std::ranges::reverse(turned.row(row));
    }
    EXPECT_EQ(project(GetParam(), turned, {}, earlier, neighbours_kept(before, turned, Distance::cosine)), earlier);

    std::ranges::transform(turned.values, test::normal_matrix(turned.rows, turned.columns, 2).values,
                           turned.values.begin(), [](float value, float noise) { return value + 0.03F * noise; });
    const double kept = neighbours_kept(before, turned, Distance::cosine);
    ASSERT_LT(kept, 0.99);
    const Map later = project(GetParam(), turned, {}, earlier, kept);
    double products = 0;
    double earlier_squares = 0;
    double later_squares = 0;
    for (std::size_t row = 0; row < later.size(); ++row) {
        products += later[row].x * earlier[row].x + later[row].y * earlier[row].y;
        earlier_squares += std::pow(std::hypot(earlier[row].x, earlier[row].y), 2);
        later_squares += std::pow(std::hypot(later[row].x, later[row].y), 2);
    }
    EXPECT_GT(products / std::sqrt(earlier_squares * later_squares), 0.995);
    EXPECT_GT(trustworthiness(turned, later).value, trustworthiness(turned, project(GetParam(), turned)).value - 0.005);
}

TEST_P(Layouts, MoveTheFewRowsThatChangedClusterAcrossAKeptMap) {
    const Matrix before = test::matrix_of(test::measure_cases("map.json")["embeddings"]);
    Matrix after = before;
    const Matrix noise = test::normal_matrix(20, before.columns, 2);
    for (std::size_t row = 0; row < noise.rows; ++row) {
        std::ranges::transform(before.row(599 - row), noise.row(row), after.row(row).begin(),
                               [](float value, float own) { return value + 0.1F * own; });
    }
    const Map later =
        project(GetParam(), after, {}, project(GetParam(), before), neighbours_kept(before, after, Distance::cosine));
    EXPECT_GT(trustworthiness(after, later).value, trustworthiness(after, project(GetParam(), after)).value - 0.005);
}

TEST_P(Layouts, NameTheValueThatIsNotFinite) {
    Matrix embeddings = test::normal_matrix(20, 4, 1);
    embeddings.row(7)[2] = NAN;
    EXPECT_THAT(test::input_error_of([&] { project(GetParam(), embeddings); }), testing::HasSubstr("row 7, column 2"));
}

TEST_P(Layouts, StopWhenAsked) {
    const std::stop_source source;
    const Matrix embeddings = test::normal_matrix(50, 4, 1);
    std::uint64_t reached = 0;
    const auto stop_at_ten = [&](auto, std::uint64_t done, auto) {
        return (reached = done) == 10 && source.request_stop();
    };
    const Projection& projection = find_projection(GetParam());
    EXPECT_THROW(
        projection.project(
            {embeddings, projection.resolved({}), {}, {.on_advance = stop_at_ten, .stop = source.get_token()}}),
        Cancelled);
    EXPECT_EQ(reached, 10U);
}

} // namespace
} // namespace eigenscope::analysis
