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
/// With each column's mean taken off.
Dense centred_dense(const Matrix& matrix);

/// left × rightᵀ.
Dense row_products(const Dense& left, const Dense& right);
/// rows × rowsᵀ.
Dense row_products(const Dense& rows);
/// The same, by `form` if there is one.
Dense gram_of(const Dense& rows, const FormGram& form);
/// positive⁻¹ × right, for a positive definite matrix.
Dense solve_positive(const Dense& positive, const Dense& right);

/// Of a positive semi-definite matrix, largest first. Values within rounding error of zero are zero.
std::vector<double> descending_eigenvalues(const Dense& symmetric);

struct EigenSystem {
    std::vector<double> values;
    /// One eigenvector a row, in the order of `values`.
    Dense vectors;
};

/// As `descending_eigenvalues`, with the vectors.
EigenSystem descending_eigensystem(const Dense& symmetric);

} // namespace eigenscope::analysis
