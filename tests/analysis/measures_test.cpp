#include "core/analysis/measures/intrinsic_dimension.hpp"
#include "core/analysis/measures/measures.hpp"
#include "tests/analysis/cases.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace eigenscope::analysis {
namespace {

MeasureValues class_measures(const Matrix& vectors, const std::vector<int>& labels, const Matrix& logits) {
    return measure(Basis::classes, {.vectors = &vectors, .labels = labels, .logits = &logits});
}

TEST(Measures, EveryOneInTheCatalogueMatchesNumpy) {
    for (const auto& expected : test::measure_cases("embeddings.json")) {
        const Matrix after = test::matrix_of(expected["after"]);
        const std::vector<int> labels = expected["labels"];
        const Matrix before = test::matrix_of(expected["before"]);
        const Matrix logits = test::matrix_of(expected["logits"]);
        const Spectrum own = spectrum(after);
        for (const Measure& declared : measures()) {
            // Logits and neighbour distances are float32.
            const double value = expected.at(declared.name);
            EXPECT_NEAR(measure(declared.basis, {&own, &after, labels, &logits, &before}).at(declared.name), value,
                        1e-5 * std::abs(value))
                << declared.name;
        }
    }
}

TEST(Measures, ClassGeometryMatchesNumpyWithMoreClassesThanDimensions) {
    const auto expected = test::measure_cases("classes.json");
    const std::vector<int> labels = expected["labels"];
    for (const auto& [key, value] :
         class_measures(test::matrix_of(expected["embeddings"]), labels, test::matrix_of(expected["logits"]))) {
        EXPECT_NEAR(value, expected.at(key), 1e-5 * expected.at(key).get<double>()) << key;
    }
}

TEST(Measures, ClassGeometrySaysWhatDoesNotApply) {
    const Matrix points = test::normal_matrix(6, 4, 1);
    const MeasureValues two_classes = class_measures(points, std::vector{0, 2, 0, 2, -1, 0}, {});
    EXPECT_GT(two_classes.at("nc1"), 0);
    EXPECT_THAT(two_classes.at("nc2"), testing::IsNan());
    EXPECT_THAT(two_classes.at("nc3"), testing::IsNan());
    EXPECT_THAT(class_measures(points, std::vector(6, -1), {}).at("nc1"), testing::IsNan());
}

TEST(Measures, IntrinsicDimensionIgnoresDuplicates) {
    const Matrix once = test::normal_matrix(300, 3, 1);
    Matrix twice = once;
    twice.rows *= 2;
    twice.values.insert(twice.values.end(), once.values.begin(), once.values.end());
    EXPECT_EQ(intrinsic_dimension(twice), intrinsic_dimension(once));
    EXPECT_THAT(intrinsic_dimension(Matrix(50, 3)), testing::IsNan());
}

TEST(Measures, AnUnknownKeyNamesTheNearest) {
    EXPECT_THAT(test::input_error_of([] { find_measure("rankm"); }), testing::HasSubstr("'rankme'"));
}

} // namespace
} // namespace eigenscope::analysis
