#pragma once

// Making and comparing the cells of result tables.

#include "core/analysis/quantity.hpp"
#include "core/results/tables/table.hpp"

#include <span>

namespace eigenscope::results {

using analysis::Better;

/// Their mean, deviation and count.
Cell summary_cell(const std::vector<double>& values, std::vector<std::string> runs, int decimals);
/// Whether only the better of two cells over the same tasks has checkpoints that were chosen on the scored rows.
bool has_flattered_lead(const Cell& first, const Cell& second);
/// Of two such cells. Without rows it holds for these very evaluation rows. A flattered lead has no interval, since
/// the choice alone would give one of unknown size.
analysis::Difference difference_of(const Cell& first, const Cell& second, bool with_rows = true);

/// Marks the best cell and those that cannot be told from it, unless that is all of them.
void mark_best(std::span<Cell> cells, Better better);
/// The mean of the cells' values, leading to all their runs; undefined if any is.
Cell mean_of_cells(const std::vector<Cell>& cells);
/// `labels` followed by `results`.
std::vector<Cell> row_of(std::vector<Cell> labels, const std::vector<Cell>& results);

} // namespace eigenscope::results
