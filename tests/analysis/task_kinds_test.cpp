#include "core/analysis/projection/pca.hpp"
#include "core/analysis/projection/placement.hpp"
#include "core/analysis/tasks/task_kind.hpp"
#include "core/base/random.hpp"
#include "tests/support/task_cases.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

namespace eigenscope::analysis {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

TEST(TaskKinds, PredictAsTheirCapabilitiesSay) {
    using enum spec::Capability;
    for (const TaskKind* kind : task_kinds()) {
        SCOPED_TRACE(kind->name);
        EXPECT_EQ(&find_task_kind(kind->name), kind);
        const auto names =
            kind->single_output.empty() ? std::vector<std::string>{"1", "2"} : std::vector{kind->single_output};
        std::vector<int> outputs(names.size());
        std::iota(outputs.begin(), outputs.end(), 0);
        const Matrix logits(2, names.size());
        const std::vector<std::string> labels{kind->has(documents) ? "0:1" : "1", kind->has(documents) ? "1:1" : "2"};
        EXPECT_EQ(kind->has(class_labels), !kind->parse(labels, names).classes.empty());
        EXPECT_EQ(kind->has(class_predictions), !kind->predict(logits, {names, outputs}).classes.empty());
        EXPECT_EQ(kind->has(probabilities), !kind->probabilities(logits).empty());
        EXPECT_EQ(kind->has(probabilities), !std::isnan(kind->confidences(logits).front()));
    }
}

TEST(TaskKinds, ScoresLossesAndBaselinesMatchTheReferences) {
    for (const auto& expected : test::task_cases("scores.json")) {
        const TaskKind& kind = find_task_kind(expected["kind"].get<std::string>());
        const spec::Labels labels{.values = test::rows_in(expected["labels"])};
        const Matrix logits = test::rows_in(expected["logits"]);
        const std::vector<std::string> names(logits.columns);
        std::vector<int> outputs(logits.columns);
        std::iota(outputs.begin(), outputs.end(), 0);
        const Labelling labelling{names, outputs};
        const auto predictions = kind.predict(logits, labelling);
        const auto scores = kind.score(labels, predictions, -1);
        const auto trivial = kind.trivial_scores({.values = test::rows_in(expected["training"])}, labels, labelling);

        ASSERT_EQ(scores.size(), expected["scores"].size());
        for (const auto& metric : kind.metrics) {
            SCOPED_TRACE(metric.name);
            EXPECT_NEAR(scores.at(metric.name), expected["scores"][metric.name], 1e-12);
            EXPECT_NEAR(trivial.at(metric.name), expected["trivial"][metric.name], 1e-12);
            EXPECT_THAT(kind.scores_without_row(labels, predictions, -1, metric.name),
                        Pointwise(DoubleNear(1e-12), expected["without_row"][metric.name].get<std::vector<double>>()));
            // One regression has a good correlation, but errs more than the mean label does.
            EXPECT_EQ(kind.has_failed(scores, trivial, metric.name, std::nullopt),
                      expected["scores"].value("mse", 0.0) > expected["trivial"].value("mse", 1.0));
            EXPECT_TRUE(kind.has_failed(trivial, trivial, metric.name, std::nullopt));
        }
        EXPECT_NEAR(kind.mean_loss(logits, labels, labelling), expected["loss"], 1e-12);
        EXPECT_NEAR(kind.guessing_loss(labels), expected["guessing_loss"], 1e-9);
    }
}

TEST(TaskKinds, AThresholdOnAnErrorFailsWhatIsNotBelowIt) {
    const TaskKind& kind = find_task_kind("regression");
    EXPECT_TRUE(kind.has_failed({{"mse", 2}}, {{"mse", 9}}, "mse", 2));
    EXPECT_FALSE(kind.has_failed({{"mse", 1.9}}, {{"mse", 1}}, "mse", 2));
    EXPECT_FALSE(kind.has_failed({}, {}, "pearson", std::nullopt)) << "a model without a head has not failed";
}

TEST(TaskKinds, NearlyAConstantHasFailedWhateverItsCorrelation) {
    const TaskKind& kind = find_task_kind("regression");
    const auto labels = kind.parse(std::vector<std::string>{"100", "200", "300", "400"}, {});
    const auto fails = [&](const std::vector<std::string>& predictions, const std::string& metric) {
        return kind.has_failed(kind.score(labels, kind.parse(predictions, {}), -1),
                               kind.trivial_scores(labels, labels, {}), metric, std::nullopt);
    };
    for (const auto& metric : kind.metrics) {
        EXPECT_TRUE(fails({"1", "1.1", "1.2", "1.3"}, metric.name));
        EXPECT_TRUE(fails({"238", "246", "254", "262"}, metric.name)) << "8% of the labels' spread";
        EXPECT_FALSE(fails({"232", "244", "256", "268"}, metric.name)) << "12% of it";
    }
}

TEST(TaskKinds, OneOddPredictionLeavesAConstantBehind) {
    const TaskKind& kind = find_task_kind("regression");
    const auto labels = kind.parse(std::vector<std::string>{"1", "2", "3", "4"}, {});
    const auto predictions = kind.parse(std::vector<std::string>{"0.1", "0.1", "0.1", "7.3"}, {});
    EXPECT_EQ(kind.scores_without_row(labels, predictions, -1, "pearson").back(), 0);
    EXPECT_EQ(kind.scores_without_row(labels, predictions, -1, "spearman").back(), 0);
}

TEST(Placement, ARowLandsWhereTheMapHasIt) {
    Matrix vectors(50, 6);
    std::ranges::generate(vectors.values, [random = Random(1)]() mutable { return 3 + random.normal(); });
    const Map map = principal_map(vectors).points;
    for (const auto place : {place_by_projection, place_among_neighbours}) {
        EXPECT_NEAR(place(vectors, map, vectors.row(7), Distance::euclidean).x, map[7].x, 1e-4);
        EXPECT_NEAR(place(vectors, map, vectors.row(7), Distance::euclidean).y, map[7].y, 1e-4);
    }
}

TEST(Placement, AVectorBetweenTwoClustersJoinsTheNearerByCosine) {
    // Short rows point along the first axis, and long ones along the second.
    Matrix vectors(10, 2);
    vectors.values = {1, 0, 1, 0.01, 1, 0.02, 1, 0.03, 1, 0.04, 0, 9, 0.1, 9, 0.2, 9, 0.3, 9, 0.4, 9};
    const Map map{{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}, {50, 0}, {51, 0}, {52, 0}, {53, 0}, {54, 0}};
    EXPECT_NEAR(place_among_neighbours(vectors, map, std::vector{0.6F, 0.8F}, Distance::cosine).x, 52, 2);
}

} // namespace
} // namespace eigenscope::analysis
