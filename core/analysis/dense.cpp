#include "core/analysis/dense.hpp"

#include "core/analysis/packed_rows.hpp"

#include <Eigen/Cholesky>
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

std::vector<const double*> row_starts(const Dense& dense, Eigen::Index column) {
    std::vector<const double*> starts(dense.rows());
    for (Eigen::Index row = 0; row < dense.rows(); ++row) {
        starts[row] = &dense(row, column);
    }
    return starts;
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
    // Long rows are taken in slices, so that a block of them still fits the cache.
    constexpr Eigen::Index slice = 384;
    Dense result = Dense::Zero(left.rows(), right.rows());
    std::vector<double> products;
    for (Eigen::Index column = 0; column < left.cols(); column += slice) {
        const PackedRows<double> packed(row_starts(right, column), std::min(slice, left.cols() - column));
        const std::vector<const double*> others = row_starts(left, column);
        for (std::size_t first = 0; first < others.size(); first += PackedRows<double>::block) {
            const std::size_t count = std::min(PackedRows<double>::block, others.size() - first);
            packed.multiply(std::span(others).subspan(first, count), products);
            result.middleRows(first, count) +=
                Eigen::Map<const Dense>(products.data(), count, packed.stride()).leftCols(right.rows());
        }
    }
    return result;
}

Dense row_products(const Dense& rows) {
    return row_products(rows, rows);
}

Dense gram_of(const Dense& rows, const FormGram& form) {
    if (!form) {
        return row_products(rows);
    }
    Dense gram(rows.rows(), rows.rows());
    form(std::span(rows.data(), rows.size()), rows.rows(), std::span(gram.data(), gram.size()));
    return gram;
}

Dense solve_positive(const Dense& positive, const Dense& right) {
    return positive.llt().solve(right);
}

std::vector<double> descending_eigenvalues(const Dense& symmetric) {
    return cleaned_eigenvalues(SymmetricSolver(Eigen::MatrixXd(symmetric), Eigen::EigenvaluesOnly));
}

EigenSystem descending_eigensystem(const Dense& symmetric) {
    const SymmetricSolver solver(Eigen::MatrixXd{symmetric});
    return {cleaned_eigenvalues(solver), solver.eigenvectors().transpose().colwise().reverse()};
}

} // namespace eigenscope::analysis
