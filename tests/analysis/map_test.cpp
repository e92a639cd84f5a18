#include "core/analysis/projection/map_quality.hpp"
#include "core/analysis/projection/pca.hpp"
#include "core/analysis/projection/repulsion.hpp"
#include "core/analysis/projection/tsne.hpp"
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

TEST(Neighbours, MatchScikitLearn) {
    const auto expected = test::measure_cases("map.json");
    const Neighbours actual = nearest_neighbours(test::matrix_of(expected["embeddings"]), 5);
    for (std::size_t index = 0; index < expected["neighbours"].size() * 5; ++index) {
        ASSERT_EQ(actual.found.at(index).row, expected["neighbours"][index / 5][index % 5]);
    }
}

TEST(Neighbours, OfDirectionsAreScikitLearnsByCosine) {
    const auto expected = test::measure_cases("lengths.json");
    const Neighbours actual = nearest_neighbours(directions_of(test::matrix_of(expected["embeddings"])), 10);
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
    const Map points = map_of(test::measure_cases("map.json")["map"]);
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
    EXPECT_NEAR(actual.total / (total - points.size()), 1, 0.01);
    EXPECT_LT(error / size, 0.01);
}

TEST(Tsne, IsAsTrustworthyAsScikitLearns) {
    const auto expected = test::measure_cases("map.json");
    const Matrix embeddings = test::matrix_of(expected["embeddings"]);
    EXPECT_GT(trustworthiness(embeddings, Tsne(embeddings, {}).finish()).value,
              expected["trustworthiness"].get<double>() - 0.005);
}

TEST(Tsne, RepeatsFromASeedInStepsOrAtOnce) {
    const Matrix embeddings = test::normal_matrix(2500, 8, 1);
    Tsne stepwise(embeddings, {.iterations = 30, .seed = 4});
    stepwise.advance();
    EXPECT_EQ(stepwise.finish(), Tsne(embeddings, {.iterations = 30, .seed = 4}).finish());
    EXPECT_NE(stepwise.map(), Tsne(embeddings, {.iterations = 30, .seed = 5}).finish());
}

TEST(Tsne, IgnoresTheLengthsOfTheRows) {
    const Matrix embeddings = test::normal_matrix(100, 8, 1);
    Matrix stretched = embeddings;
    // Powers of two leave each direction exactly as it was.
    for (std::size_t row = 0; row < stretched.rows; ++row) {
        std::ranges::for_each(stretched.row(row), [&](float& value) { value = std::ldexp(value, row % 7); });
    }
    EXPECT_EQ(Tsne(stretched, {.iterations = 30}).finish(), Tsne(embeddings, {.iterations = 30}).finish());
}

TEST(Tsne, MapsTinyAndConstantSets) {
    for (const std::size_t rows : {0, 1, 2, 3, 4, 7}) {
        const Map map = Tsne(test::normal_matrix(rows, rows % 2 == 0 ? 1 : 5, 1), {}).finish();
        EXPECT_EQ(map.size(), rows);
        EXPECT_TRUE(is_finite(map)) << rows;
    }
    EXPECT_EQ(Tsne(Matrix(200, 5), {}).finish(), Map(200));
}

TEST(Tsne, SeparatesClassesThatCollapsedToPoints) {
    for (const float scale : {1e-30F, 1.F, 1e30F}) {
        Matrix collapsed(400, 70);
        std::ranges::fill(std::span(collapsed.values).first(200 * 70), scale);
        const Map map = Tsne(collapsed, {}).finish();
        ASSERT_TRUE(is_finite(map));
        Matrix places(400, 2);
        for (std::size_t row = 0; row < 400; ++row) {
            std::ranges::copy(std::array{map[row].x, map[row].y}, places.row(row).begin());
        }
        for (std::size_t row = 0; row < 400; ++row) {
            ASSERT_EQ(neighbours_of(places, row, 1)[0].row / 200, row / 200) << scale;
        }
    }
}

TEST(Tsne, NamesTheValueThatIsNotFinite) {
    Matrix embeddings = test::normal_matrix(20, 4, 1);
    embeddings.row(7)[2] = NAN;
    EXPECT_THAT(test::input_error_of([&] { Tsne(embeddings, {}); }), testing::HasSubstr("row 7, column 2"));
}

TEST(Tsne, StopsWhenAsked) {
    const std::stop_source source;
    Tsne tsne(test::normal_matrix(50, 4, 1), {});
    const auto stop_at_ten = [&](auto, std::uint64_t done, auto) { return done == 10 && source.request_stop(); };
    EXPECT_THROW(tsne.finish({.on_advance = stop_at_ten, .stop = source.get_token()}), Cancelled);
    EXPECT_EQ(tsne.iteration(), 11);
}

} // namespace
} // namespace eigenscope::analysis
