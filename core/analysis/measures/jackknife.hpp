#pragma once

#include "core/analysis/measures/measures.hpp"

// How much a measure owes to the choice of rows. A measure is no sum over rows, so it is computed anew without some.
namespace eigenscope::analysis {

inline constexpr std::size_t jackknife_groups = 10;

/// The group of each row, from 0. It depends on their number alone, so that runs on the same rows are paired.
std::vector<std::size_t> jackknife_group_of_rows(std::size_t rows);

/// Every measure of that basis, with each group of rows left out in turn. The evidence needs its vectors for any basis.
std::vector<MeasureValues> measure_without_groups(Basis basis, const Evidence& evidence);

} // namespace eigenscope::analysis
