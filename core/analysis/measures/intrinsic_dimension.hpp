#pragma once

#include "core/base/matrix.hpp"
#include "core/base/progress.hpp"

namespace eigenscope::analysis {

/// The TwoNN estimate, over distinct rows. NaN with fewer than ten of them. Throws InputError unless all are finite.
double intrinsic_dimension(const Matrix& embeddings, const Progress& progress = {});

} // namespace eigenscope::analysis
