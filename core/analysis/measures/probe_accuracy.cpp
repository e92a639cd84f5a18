#include "core/analysis/dense.hpp"
#include "core/analysis/measures/measures.hpp"
#include "core/analysis/undefined.hpp"

#include <algorithm>

namespace eigenscope::analysis {
namespace {

/// The time grows with the cube of the number of rows, so a larger set is thinned to this many, evenly spaced.
constexpr std::size_t most_probed_rows = 1000;

/// A ridge regression onto one-hot labels has its leave-one-out predictions in closed form.
double leave_one_out_accuracy(const Matrix& vectors, std::span<const int> labels) {
    std::vector<std::size_t> labelled;
    for (std::size_t row = 0; row < labels.size(); ++row) {
        if (labels[row] >= 0) {
            labelled.push_back(row);
        }
    }
    Matrix taken(std::min(labelled.size(), most_probed_rows), vectors.columns);
    std::map<int, Eigen::Index> columns;
    std::vector<Eigen::Index> classes;
    for (std::size_t row = 0; row < taken.rows; ++row) {
        const std::size_t source = labelled[row * labelled.size() / taken.rows];
        std::ranges::copy(vectors.row(source), taken.row(row).begin());
        classes.push_back(columns.try_emplace(labels[source], std::ssize(columns)).first->second);
    }
    if (columns.size() < 2) {
        return undefined;
    }
    const Eigen::Index rows = std::ssize(classes);
    const Dense gram = row_products(centred_dense(taken));
    const double ridge = gram.trace() / static_cast<double>(rows);
    if (!(ridge > 0)) {
        return undefined;
    }
    // The identity minus the hat matrix, with an intercept that is not penalised.
    const Dense identity = Dense::Identity(rows, rows);
    const Dense residual_maker =
        solve_positive(gram / ridge + identity, identity).array() - 1 / static_cast<double>(rows);
    double right = 0;
    for (Eigen::Index row = 0; row < rows; ++row) {
        Eigen::VectorXd predicted = Eigen::VectorXd::Zero(std::ssize(columns));
        for (Eigen::Index other = 0; other < rows; ++other) {
            predicted[classes[other]] -= other == row ? 0 : residual_maker(row, other);
        }
        Eigen::Index best = 0;
        predicted.maxCoeff(&best);
        right += best == classes[row] ? 1 : 0;
    }
    return right / static_cast<double>(rows);
}

} // namespace

MeasureGroup declare_probe_accuracy() {
    return {
        .basis = Basis::classes,
        .measures = {{"probe_accuracy", "Probe accuracy", Better::higher,
                      "The leave-one-out accuracy of a linear (ridge) classifier that predicts the labels from "
                      "this layer's vectors. It is fitted on the measured examples alone, at most 1,000 of them, "
                      "so it is usually below the accuracy of a trained head.",
                      "%"}},
        .compute =
            [](const MeasureInput& input) { return std::vector{leave_one_out_accuracy(*input.vectors, input.labels)}; },
        .recorded = true};
}

} // namespace eigenscope::analysis
