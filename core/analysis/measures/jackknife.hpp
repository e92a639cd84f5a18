#pragma once

#include "core/analysis/measures/measures.hpp"

// How much a measure depends on the choice of rows. A measure is not a sum over rows, so it is computed again with each
// group of rows left out.
namespace eigenscope::analysis {

inline constexpr std::size_t jackknife_groups = 10;

/// Each row's group, from 0. It depends only on the number of rows, so that runs on the same rows are paired.
std::vector<std::size_t> jackknife_group_of_rows(std::size_t rows);

/// Computes every measure of the basis with each group of rows left out in turn. `evidence.vectors` must be set,
/// whatever the basis.
std::vector<MeasureValues> measure_without_groups(Basis basis, const MeasureInput& input);

} // namespace eigenscope::analysis
