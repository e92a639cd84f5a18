#pragma once

#include "core/base/matrix.hpp"
#include "core/base/progress.hpp"

namespace eigenscope::analysis {

/// The TwoNN estimate over the distinct rows, or NaN if they are fewer than ten. Throws InputError unless all values
/// are finite.
double intrinsic_dimension(const Matrix& embeddings, const Progress& progress = {});

} // namespace eigenscope::analysis
