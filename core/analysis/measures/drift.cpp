#include "core/analysis/measures/drift.hpp"

#include "core/analysis/dense.hpp"
#include "core/analysis/measures/measures.hpp"
#include "core/analysis/neighbours.hpp"
#include "core/analysis/stats/statistics.hpp"
#include "core/analysis/undefined.hpp"
#include "core/base/error.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::analysis {
namespace {

void require_same_rows(const Matrix& before, const Matrix& after) {
    if (before.rows != after.rows) {
        throw InputError("cannot compare {} rows with {}: both sets must hold the same examples", before.rows,
                         after.rows);
    }
}

/// Unbiased HSIC, up to a constant factor. `trace` is tr(XXᵀYYᵀ). Rows of a centred kernel sum to zero, so without the
/// diagonal they sum to minus the squared norms, and no n × n matrix is needed.
double unbiased_hsic(double trace, const Eigen::VectorXd& x_norms, const Eigen::VectorXd& y_norms) {
    const double n = x_norms.size();
    return trace - n / (n - 2) * x_norms.dot(y_norms) + x_norms.sum() * y_norms.sum() / ((n - 1) * (n - 2));
}

/// Both parts are centred on the fitted rows' mean.
struct HeldOut {
    Dense fitted;
    Dense scored;
};

HeldOut hold_out_odd_rows(const Matrix& matrix) {
    const Dense all = to_dense(matrix);
    HeldOut parts{all(Eigen::seq(0, all.rows() - 1, 2), Eigen::placeholders::all),
                  all(Eigen::seq(1, all.rows() - 1, 2), Eigen::placeholders::all)};
    const Eigen::RowVectorXd mean = parts.fitted.colwise().mean();
    parts.fitted.rowwise() -= mean;
    parts.scored.rowwise() -= mean;
    return parts;
}

} // namespace

double debiased_cka(const Matrix& before, const Matrix& after, const FormGram& form_gram) {
    require_same_rows(before, after);
    if (before.rows < 4) {
        return undefined;
    }
    const Dense x = centred_dense(before);
    const Dense y = centred_dense(after);
    const bool few_rows = x.rows() <= x.cols() + y.cols();
    const Dense xx = few_rows ? gram_of(x, form_gram) : gram_of(x.transpose(), form_gram);
    const Dense yy = few_rows ? gram_of(y, form_gram) : gram_of(y.transpose(), form_gram);
    const double cross =
        few_rows ? xx.cwiseProduct(yy).sum() : row_products(x.transpose(), y.transpose()).squaredNorm();

    const Eigen::VectorXd x_norms = x.rowwise().squaredNorm();
    const Eigen::VectorXd y_norms = y.rowwise().squaredNorm();
    const double x_self = unbiased_hsic(xx.squaredNorm(), x_norms, x_norms);
    const double y_self = unbiased_hsic(yy.squaredNorm(), y_norms, y_norms);
    return x_self > 0 && y_self > 0 ? unbiased_hsic(cross, x_norms, y_norms) / std::sqrt(x_self * y_self) : undefined;
}

double recoverability(const Matrix& before, const Matrix& after) {
    require_same_rows(before, after);
    if (before.rows < 4) {
        return undefined;
    }
    const HeldOut x = hold_out_odd_rows(before);
    const HeldOut y = hold_out_odd_rows(after);
    const double ridge = 0.01 * y.fitted.squaredNorm() / y.fitted.cols();
    if (!(ridge > 0 && x.scored.squaredNorm() > 0)) {
        return undefined;
    }
    const bool few_rows = y.fitted.rows() <= y.fitted.cols();
    Dense system = few_rows ? row_products(y.fitted) : row_products(y.fitted.transpose());
    system.diagonal().array() += ridge;
    const Dense targets = few_rows ? x.fitted : row_products(y.fitted.transpose(), x.fitted.transpose());
    const Dense features = few_rows ? row_products(y.scored, y.fitted) : y.scored;
    const Dense predicted = row_products(features, solve_positive(system, targets).transpose());
    return 1 - (x.scored - predicted).squaredNorm() / x.scored.squaredNorm();
}

std::vector<double> neighbour_retention(const Matrix& before, const Matrix& after, const Progress& progress) {
    require_same_rows(before, after);
    const Neighbours earlier = nearest_neighbours(before, 10, progress);
    const Neighbours later = nearest_neighbours(after, 10, progress);
    std::vector<double> overlaps(before.rows);
    for (std::size_t row = 0; row < before.rows; ++row) {
        const double shared = shared_neighbours(earlier.of(row), later.of(row), earlier.k);
        overlaps[row] = shared / (2.0 * earlier.k - shared);
    }
    return overlaps;
}

MeasureGroup declare_drift() {
    const auto compute = [](const MeasureInput& input) {
        const Matrix& before = *input.before;
        const Matrix& after = *input.vectors;
        return std::vector{debiased_cka(before, after), recoverability(before, after),
                           mean(neighbour_retention(before, after, input.progress))};
    };
    return {
        Basis::reference,
        {{"cka", "CKA to pre-trained", Better::higher,
          "The similarity between the current and the pre-trained vectors of the same examples, by debiased linear "
          "centred kernel alignment (CKA). It is 1 for the same geometry and about 0 for an unrelated one. The few "
          "directions with the most variance dominate it."},
         {"recoverability", "Recoverability", Better::higher,
          "The share of the pre-trained vectors' variance that a ridge regression recovers from the current vectors "
          "(R² on examples that it was not fitted on). With few examples it is below 1 even before training, so "
          "compare it with its value at step 0. Below 0, the regression does worse than predicting the mean."},
         {"neighbour_retention", "Neighbour retention", Better::higher,
          "The mean Jaccard overlap between each example's 10 nearest neighbours by cosine in the pre-trained model "
          "and in the current one. It is 1 if no neighbour has changed. It is lower on larger sets of examples, and "
          "also falls when the classes merely move apart."}},
        compute};
}

} // namespace eigenscope::analysis
