#pragma once

// Methods ranked task by task.

#include "core/results/statistics/run_table.hpp"

namespace eigenscope::results {

/// Returns a condition's cells, one for each series.
using CellsBySeries = std::function<std::vector<Cell>(std::size_t condition)>;

inline constexpr std::string_view rank_legend =
    "averaged over the tasks that every method has run on. Rank 1 is the best, and tied methods get the mean of their "
    "ranks.";

/// The cells of those conditions in which every series has a value.
std::vector<std::vector<Cell>> complete_conditions(const std::vector<std::size_t>& conditions,
                                                   const CellsBySeries& cells_in);

/// Each series' average rank over those conditions.
std::vector<Cell> rank_cells(const RunTable& run_table, const std::vector<std::size_t>& conditions,
                             const CellsBySeries& cells_in, Better better = Better::higher);
/// A table with a row of average ranks for each set of conditions that differ only in the task.
Table rank_table(const RunTable& run_table, Table heading, const CellsBySeries& cells_in);

} // namespace eigenscope::results
