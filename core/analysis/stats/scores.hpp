#pragma once

#include "core/analysis/quantity.hpp"
#include "core/base/matrix.hpp"

#include <map>
#include <span>
#include <vector>

namespace eigenscope::analysis {

/// Scores as fractions. As in scikit-learn, a ratio with a zero denominator is 0. All are NaN without labelled rows.
struct Scores {
    double accuracy;
    /// The F1 of the positive class, or NaN if none was named.
    double f1;
    /// The mean F1 over the classes that occur among the labels or the predictions.
    double macro_f1;
    double micro_f1;
    double mcc;
};

struct Metric : QuantityInfo {
    double Scores::* field;
};

const std::vector<Metric>& class_metrics();

/// Rows with a negative label are unlabelled, and are left out. A prediction may be any integer, also one that no label
/// has. `positive` is a class, or negative for none.
Scores score(std::span<const int> labels, std::span<const int> predictions, int positive = -1);

/// The value of one metric with each row left out in turn.
std::vector<double> leave_one_out_scores(std::span<const int> labels, std::span<const int> predictions, int positive,
                                         double Scores::* metric);

struct ClassCounts {
    double labelled = 0;
    double predicted = 0;
    double correct = 0;

    /// Counts one row `times` times. `label` and `prediction` are 1 for this class and 0 for any other.
    void add(double label, double prediction, double times) {
        *this = {labelled + times * label, predicted + times * prediction, correct + times * label * prediction};
    }
    double precision() const { return correct > 0 ? correct / predicted : 0; }
    double recall() const { return correct > 0 ? correct / labelled : 0; }
    double f1() const { return correct > 0 ? 2 * correct / (labelled + predicted) : 0; }
};

/// The counts of each class that occurs among the labels or the predictions.
std::map<int, ClassCounts> count_classes(std::span<const int> labels, std::span<const int> predictions);

/// The counts of each label of a multi-label task. Both matrices are rows × labels, and hold 1 or 0.
std::vector<ClassCounts> count_labels(const Matrix& labels, const Matrix& predictions);

/// The mean over labelled rows of −log of the probability of the outputs that stand for the row's label.
double cross_entropy(const Matrix& logits, std::span<const int> labels, std::span<const int> output_labels);

/// For each row of logits, the first column that holds its largest value.
std::vector<int> predicted_classes(const Matrix& logits);

/// For each row of logits, its largest softmax probability.
std::vector<double> confidences(const Matrix& logits);

} // namespace eigenscope::analysis
