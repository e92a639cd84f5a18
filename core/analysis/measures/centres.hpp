#pragma once

#include "core/base/matrix.hpp"

#include <span>
#include <vector>

namespace eigenscope::analysis {

/// The mean vector of each class, classes × d. The row of a class that has no example is NaN.
Matrix label_centres(const Matrix& embeddings, std::span<const int> labels, std::size_t classes);

/// Returns NaN if either vector is zero.
double cosine(std::span<const float> first, std::span<const float> second);

/// The mean over rows of the cosine between the two matrices' rows.
double mean_cosine(const Matrix& first, const Matrix& second);

/// Subtracts the mean of the finite rows from each row. This removes the direction that all embeddings share, which
/// otherwise makes every cosine large.
Matrix centred_rows(Matrix rows);

} // namespace eigenscope::analysis
