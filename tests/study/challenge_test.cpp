#include "core/analysis/measures/centres.hpp"
#include "core/analysis/stats/merging.hpp"
#include "core/analysis/stats/scores.hpp"
#include "core/analysis/stats/statistics.hpp"
#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/data/labels/labels.hpp"
#include "core/data/reader.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace eigenscope::analysis {
namespace {

using testing::ElementsAre;
using testing::FloatEq;
using testing::IsNan;

Matrix rows_of(std::size_t columns, std::vector<float> values) {
    Matrix matrix(values.size() / columns, columns);
    matrix.values = std::move(values);
    return matrix;
}

TEST(Merging, TheLargestOutputAndTheLargestSumCanDisagree) {
    const auto logits = rows_of(3, {std::log(0.4F), std::log(0.3F), std::log(0.3F)});
    const std::vector entailment_or_not = {0, 1, 1};
    EXPECT_THAT(merged_predictions(logits, entailment_or_not, Merge::argmax), ElementsAre(0));
    EXPECT_THAT(merged_predictions(logits, entailment_or_not, Merge::sum), ElementsAre(1));
}

TEST(Merging, ScoresThePublishedBertPredictionsOnHans) {
    SKIP_WITHOUT_DATA();
    const auto hans =
        data::read_dataset(*test::data_folder() / "hans/hans_regenerated_30000.txt.gz", {.keep = {"pairID"}});
    std::map<std::string, std::string> answers;
    for (const auto& line : split(trimmed(read_file(*test::data_folder() / "hans/bert_preds.txt")), '\n')) {
        answers[split(line, ',')[0]] = trimmed(split(line, ',')[1]);
    }
    const std::vector<std::string> outputs = {"entailment", "neutral", "contradiction", "non-entailment"};
    Matrix logits(hans.examples.size(), outputs.size());
    for (std::size_t row = 0; row < logits.rows; ++row) {
        logits.row(row)[data::find_label(outputs, answers.at(hans.columns.at("pairID")[row])).value()] = 1;
    }
    const auto labels = data::label_indices(hans.examples, data::label_names(hans.examples), "HANS");
    const double accuracy = score(labels, merged_predictions(logits, std::vector{0, 1, 1, 1}, Merge::argmax)).accuracy;
    EXPECT_DOUBLE_EQ(accuracy, (820 + 4732 + 193 + 4966 + 806 + 4922) / 30000.0);
    EXPECT_NEAR(100 * accuracy, 54.80, 0.005);
}

TEST(Spearman, GivesTheDecouplingPapersFiguresFromItsTable2) {
    const std::vector accuracy = {65.01, 69.53, 76.61, 67.37, 76.84, 68.77, 73.73, 78.07, 72.88, 78.21};
    const std::vector across = {0.8128, 0.8714, 0.7196, 0.8067, 0.6550, 0.7859, 0.7451, 0.6721, 0.7126, 0.5650};
    const std::vector within = {0.8597, 0.8131, 0.6921, 0.9064, 0.6911, 0.8511, 0.6810, 0.6912, 0.8467, 0.5891};
    EXPECT_NEAR(spearman(across, accuracy).coefficient, -0.8788, 5e-5);
    EXPECT_NEAR(spearman(within, accuracy).coefficient, -0.8909, 5e-5);
}

TEST(Spearman, CountsOrdersWhereThePairsAreFew) {
    // Of the 6 orders of three, 2 are perfect. Of the 24 of four, 8 are within one swap of neighbours of being so.
    EXPECT_DOUBLE_EQ(spearman(std::vector{1.0, 2.0, 3.0}, std::vector{9.0, 5.0, 1.0}).p_value, 2.0 / 6);
    EXPECT_DOUBLE_EQ(spearman(std::vector{1.0, 2.0, 3.0, 4.0}, std::vector{2.0, 1.0, 3.0, 4.0}).p_value, 8.0 / 24);
}

TEST(Centres, AreClassMeansAndCentringRemovesWhatTheyShare) {
    const auto centres = label_centres(rows_of(2, {10, 0, 10, 2, 99, 99, 10, -1}), std::vector{0, 0, -1, 2}, 3);
    EXPECT_THAT(centres.values, ElementsAre(FloatEq(10), FloatEq(1), IsNan(), IsNan(), FloatEq(10), FloatEq(-1)));
    EXPECT_DOUBLE_EQ(cosine(centres.row(0), centres.row(2)), 99.0 / 101);
    const auto centred = centred_rows(centres);
    EXPECT_DOUBLE_EQ(cosine(centred.row(0), centred.row(2)), -1);
    EXPECT_DOUBLE_EQ(mean_cosine(rows_of(2, {1, 0, 0, 5}), rows_of(2, {3, 0, 2, 0})), 0.5);
}

} // namespace
} // namespace eigenscope::analysis
