#include "core/analysis/drift.hpp"

#include "core/analysis/dense.hpp"
#include "core/analysis/undefined.hpp"
#include "core/base/error.hpp"

#include <cmath>

namespace eigenscope::analysis {
namespace {

void require_same_rows(const Matrix& before, const Matrix& after) {
    if (before.rows != after.rows) {
        throw InputError("cannot compare {} rows with {}: both sets must hold the same examples", before.rows,
                         after.rows);
    }
}

/// Unbiased HSIC, but for a constant factor. `trace` is tr(XXᵀYYᵀ). Rows of a centred kernel sum to zero, so without
/// the diagonal they sum to minus the squared norms, and no n × n matrix is needed.
double unbiased_hsic(double trace, const Eigen::VectorXd& x_norms, const Eigen::VectorXd& y_norms) {
    const double n = x_norms.size();
    return trace - n / (n - 2) * x_norms.dot(y_norms) + x_norms.sum() * y_norms.sum() / ((n - 1) * (n - 2));
}

} // namespace

double debiased_cka(const Matrix& before, const Matrix& after) {
    require_same_rows(before, after);
    if (before.rows < 4) {
        return undefined;
    }
    const Dense x = centred_dense(before);
    const Dense y = centred_dense(after);
    const bool few_rows = x.rows() <= x.cols() + y.cols();
    const Dense xx = few_rows ? row_products(x) : row_products(x.transpose());
    const Dense yy = few_rows ? row_products(y) : row_products(y.transpose());
    const double cross =
        few_rows ? xx.cwiseProduct(yy).sum() : row_products(x.transpose(), y.transpose()).squaredNorm();

    const Eigen::VectorXd x_norms = x.rowwise().squaredNorm();
    const Eigen::VectorXd y_norms = y.rowwise().squaredNorm();
    const double x_self = unbiased_hsic(xx.squaredNorm(), x_norms, x_norms);
    const double y_self = unbiased_hsic(yy.squaredNorm(), y_norms, y_norms);
    return x_self > 0 && y_self > 0 ? unbiased_hsic(cross, x_norms, y_norms) / std::sqrt(x_self * y_self) : undefined;
}

} // namespace eigenscope::analysis
