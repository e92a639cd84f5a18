#pragma once

#include "core/base/gram.hpp"
#include "core/base/matrix.hpp"
#include "core/base/progress.hpp"

#include <vector>

namespace eigenscope::analysis {

// How far embeddings have moved from a reference. Both matrices hold the same examples in the same order.

/// Debiased linear CKA: 1 for the same geometry, about 0 for unrelated ones. It is NaN with fewer than four rows, or
/// where either side has no variance or is not finite.
double debiased_cka(const Matrix& before, const Matrix& after, const FormGram& form_gram = {});

/// The share of the reference's variance that a linear map recovers from `after`. Ridge regression is fitted on the
/// even rows and scored on the odd ones, with a ridge of 0.01 times the mean eigenvalue of YᵀY. It can be negative.
double recoverability(const Matrix& before, const Matrix& after);

/// For each row, the Jaccard overlap of its 10 nearest neighbours by cosine, before and after. Throws InputError unless
/// both matrices are finite.
std::vector<double> neighbour_retention(const Matrix& before, const Matrix& after, const Progress& progress = {});

} // namespace eigenscope::analysis
