#pragma once

// Making and comparing the cells of result tables.

#include "core/analysis/quantity.hpp"
#include "core/results/display/table.hpp"

#include <span>

namespace eigenscope::results {

using analysis::Better;

/// A cell with the mean, standard deviation and count of the values.
Cell summary_cell(const std::vector<double>& values, std::vector<std::string> runs, int decimals);
/// Whether the better of two cells, and only that one, has checkpoints that were chosen on the scored rows. Both cells
/// must cover the same tasks.
bool has_biased_lead(const Cell& first, const Cell& second);
/// `first` minus `second`, over the same tasks. Without `with_rows`, the interval ignores the sampling of the
/// evaluation rows. A biased lead gets no interval, since the size of the selection bias is unknown.
analysis::Difference difference_of(const Cell& first, const Cell& second, bool with_rows = true);
/// The same on one task, whatever the bias.
analysis::Difference difference_of(const CellPart& first, const CellPart& second, bool with_rows);

/// Marks the best cell and those that do not differ significantly from it, unless that is all of them. A cell
/// with a failed run is never marked, and is never the best that the others are compared with.
void mark_best(std::span<Cell> cells, Better better);
/// The mean of the cells' values, which links to all their runs. It is NaN if any value is.
Cell mean_of_cells(const std::vector<Cell>& cells);
/// `labels` followed by `results`.
std::vector<Cell> row_of(std::vector<Cell> labels, const std::vector<Cell>& results);

} // namespace eigenscope::results
