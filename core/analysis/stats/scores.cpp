#include "core/analysis/stats/scores.hpp"

#include "core/analysis/undefined.hpp"
#include "core/base/error.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace eigenscope::analysis {
namespace {

double matthews(const std::map<int, ClassCounts>& classes, double rows, double correct) {
    double covariance = correct * rows;
    double label_variance = rows * rows;
    double prediction_variance = rows * rows;
    for (const auto& [id, counts] : classes) {
        covariance -= counts.labelled * counts.predicted;
        label_variance -= counts.labelled * counts.labelled;
        prediction_variance -= counts.predicted * counts.predicted;
    }
    const double variances = label_variance * prediction_variance;
    return variances > 0 ? covariance / std::sqrt(variances) : 0;
}

struct Tally {
    std::map<int, ClassCounts> classes;
    double rows = 0;
    double correct = 0;

    Tally(std::span<const int> labels, std::span<const int> predictions) {
        if (labels.size() != predictions.size()) {
            throw InputError("cannot score {} predictions against {} labels", predictions.size(), labels.size());
        }
        for (std::size_t row = 0; row < labels.size(); ++row) {
            add(labels[row], predictions[row], 1);
        }
    }

    void add(int label, int prediction, double count) {
        if (label >= 0) {
            rows += count;
            classes[label].labelled += count;
            classes[prediction].predicted += count;
            correct += label == prediction ? count : 0;
            classes[label].correct += label == prediction ? count : 0;
        }
    }

    Scores scores(int positive) const {
        if (rows == 0) {
            return {undefined, undefined, undefined, undefined, undefined};
        }
        double f1_sum = 0;
        double occurring = 0;
        for (const auto& [id, counts] : classes) {
            f1_sum += counts.f1();
            occurring += counts.labelled + counts.predicted > 0 ? 1 : 0;
        }
        const double positive_f1 = classes.contains(positive) ? classes.at(positive).f1() : 0;
        return {.accuracy = correct / rows,
                .f1 = positive < 0 ? undefined : positive_f1,
                .macro_f1 = f1_sum / occurring,
                // With one label a row, each error is one false positive and one false negative.
                .micro_f1 = correct / rows,
                .mcc = matthews(classes, rows, correct)};
    }
};

} // namespace

const std::vector<Metric>& class_metrics() {
    const auto metric = [](const char* name, const char* title, double Scores::* field, const char* meaning,
                           double least = 0) {
        return Metric{{name, title, Better::higher, meaning, "%", least, 1}, field};
    };
    static const std::vector all = {
        metric("accuracy", "Accuracy", &Scores::accuracy,
               "The share of examples whose class is predicted correctly. If one class is common, always predicting "
               "that class already scores high."),
        metric("f1", "F1", &Scores::f1, "The harmonic mean of precision and recall for the task's positive class."),
        metric("macro_f1", "Macro F1", &Scores::macro_f1,
               "The unweighted mean of the F1 scores of all classes or labels, so that rare ones count as much as "
               "common ones."),
        metric("micro_f1", "Micro F1", &Scores::micro_f1,
               "The F1 score from the true positives, false positives and false negatives of all classes or labels "
               "together. If each example has exactly one label, it equals accuracy."),
        metric("mcc", "MCC", &Scores::mcc,
               "The Matthews correlation coefficient between labels and predictions. It is 100% for perfect "
               "predictions, and 0 for any constant prediction, however imbalanced the classes are.",
               -1)};
    return all;
}

Scores score(std::span<const int> labels, std::span<const int> predictions, int positive) {
    return Tally(labels, predictions).scores(positive);
}

std::vector<double> leave_one_out_scores(std::span<const int> labels, std::span<const int> predictions, int positive,
                                         double Scores::* metric) {
    Tally tally(labels, predictions);
    // Rows with the same label and prediction have the same leave-one-out score.
    std::map<std::pair<int, int>, double> by_cell;
    std::vector<double> scores(labels.size());
    for (std::size_t row = 0; row < labels.size(); ++row) {
        const auto [cell, is_new] = by_cell.try_emplace({labels[row], predictions[row]});
        if (is_new) {
            tally.add(labels[row], predictions[row], -1);
            cell->second = tally.scores(positive).*metric;
            tally.add(labels[row], predictions[row], 1);
        }
        scores[row] = cell->second;
    }
    return scores;
}

std::map<int, ClassCounts> count_classes(std::span<const int> labels, std::span<const int> predictions) {
    return Tally(labels, predictions).classes;
}

std::vector<ClassCounts> count_labels(const Matrix& labels, const Matrix& predictions) {
    std::vector<ClassCounts> counts(labels.columns);
    for (std::size_t cell = 0; cell < labels.values.size(); ++cell) {
        counts[cell % labels.columns].add(labels.values[cell], predictions.values.at(cell), 1);
    }
    return counts;
}

double cross_entropy(const Matrix& logits, std::span<const int> labels, std::span<const int> output_labels) {
    double sum = 0;
    double rows = 0;
    for (std::size_t row = 0; row < logits.rows; ++row) {
        const double largest = std::ranges::max(logits.row(row));
        double all = 0;
        double own = 0;
        for (std::size_t output = 0; output < logits.columns; ++output) {
            const double weight = std::exp(logits.row(row)[output] - largest);
            all += weight;
            own += output_labels[output] == labels[row] ? weight : 0;
        }
        sum += labels[row] >= 0 ? std::log(all / own) : 0;
        rows += labels[row] >= 0 ? 1 : 0;
    }
    return sum / rows;
}

std::vector<int> predicted_classes(const Matrix& logits) {
    std::vector<int> classes(logits.rows);
    for (std::size_t index = 0; index < logits.rows; ++index) {
        const auto row = logits.row(index);
        classes[index] = std::ranges::max_element(row) - row.begin();
    }
    return classes;
}

std::vector<double> confidences(const Matrix& logits) {
    std::vector<double> result(logits.rows, undefined);
    for (std::size_t index = 0; index < logits.rows && logits.columns > 0; ++index) {
        const double largest = std::ranges::max(logits.row(index));
        double total = 0;
        for (const float logit : logits.row(index)) {
            total += std::exp(logit - largest);
        }
        result[index] = 1 / total;
    }
    return result;
}

} // namespace eigenscope::analysis
