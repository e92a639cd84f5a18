#pragma once

#include "core/base/matrix.hpp"

namespace eigenscope::analysis {

// How far embeddings have moved from a reference. Both matrices hold the same examples in the same order.

/// Debiased linear CKA: 1 for the same geometry, about 0 for unrelated ones. NaN with fewer than four rows, or where
/// either side has no variance or is not finite.
double debiased_cka(const Matrix& before, const Matrix& after);

} // namespace eigenscope::analysis
