#pragma once

// Eigen helpers for the sources of this folder. Nothing outside it includes this file.

#include "core/base/gram.hpp"
#include "core/base/matrix.hpp"

#include <Eigen/Core>

#include <vector>

namespace eigenscope::analysis {

using Dense = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Dense to_dense(const Matrix& matrix);
Matrix to_matrix(const Dense& dense);
/// A float64 copy with each column's mean subtracted.
Dense centred_dense(const Matrix& matrix);

/// left × rightᵀ.
Dense row_products(const Dense& left, const Dense& right);
/// rows × rowsᵀ.
Dense row_products(const Dense& rows);
/// The Gram matrix rows × rowsᵀ, computed by `form` if that is set.
Dense gram_of(const Dense& rows, const FormGram& form);
/// positive⁻¹ × right, for a positive definite matrix.
Dense solve_positive(const Dense& positive, const Dense& right);

/// The eigenvalues of a positive semi-definite matrix, largest first. Those within rounding error of zero become zero.
std::vector<double> descending_eigenvalues(const Dense& symmetric);

struct EigenSystem {
    std::vector<double> values;
    /// One eigenvector a row, in the order of `values`.
    Dense vectors;
};

/// The eigenvalues that `descending_eigenvalues` gives, with their eigenvectors.
EigenSystem descending_eigensystem(const Dense& symmetric);

} // namespace eigenscope::analysis
