#pragma once

#include "core/analysis/neighbours.hpp"

namespace eigenscope::analysis {

/// Compares each row with those of the k-means cells nearest to it, in 8 bits a value. The index takes a quarter of
/// the rows' memory. k must be at least 1, and below the number of rows.
Neighbours indexed_neighbours(const Space& space, std::size_t k, const Progress& progress);

} // namespace eigenscope::analysis
