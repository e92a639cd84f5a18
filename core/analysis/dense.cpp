#include "core/analysis/dense.hpp"

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <limits>

namespace eigenscope::analysis {
namespace {

using FloatRows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using SymmetricSolver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;

std::vector<double> cleaned_eigenvalues(const SymmetricSolver& solver) {
    std::vector<double> values(solver.eigenvalues().begin(), solver.eigenvalues().end());
    std::ranges::reverse(values);
    const double noise = values.front() * values.size() * std::numeric_limits<double>::epsilon();
    std::ranges::replace_if(values, [noise](double value) { return value <= noise; }, 0.0);
    return values;
}

} // namespace

Dense to_dense(const Matrix& matrix) {
    return Eigen::Map<const FloatRows>(matrix.values.data(), matrix.rows, matrix.columns).cast<double>();
}

Matrix to_matrix(const Dense& dense) {
    Matrix matrix(dense.rows(), dense.cols());
    Eigen::Map<FloatRows>(matrix.values.data(), dense.rows(), dense.cols()) = dense.cast<float>();
    return matrix;
}

Dense centred_dense(const Matrix& matrix) {
    Dense dense = to_dense(matrix);
    const Eigen::RowVectorXd mean = dense.colwise().mean();
    dense.rowwise() -= mean;
    return dense;
}

Dense row_products(const Dense& left, const Dense& right) {
    return left * right.transpose();
}

Dense row_products(const Dense& rows) {
    Dense lower = Dense::Zero(rows.rows(), rows.rows());
    lower.selfadjointView<Eigen::Lower>().rankUpdate(rows);
    return lower.selfadjointView<Eigen::Lower>();
}

std::vector<double> descending_eigenvalues(const Dense& symmetric) {
    return cleaned_eigenvalues(SymmetricSolver(Eigen::MatrixXd(symmetric), Eigen::EigenvaluesOnly));
}

EigenSystem descending_eigensystem(const Dense& symmetric) {
    const SymmetricSolver solver(Eigen::MatrixXd{symmetric});
    return {cleaned_eigenvalues(solver), solver.eigenvectors().transpose().colwise().reverse()};
}

} // namespace eigenscope::analysis
