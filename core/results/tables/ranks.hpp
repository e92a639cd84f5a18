#pragma once

// Methods ranked task by task.

#include "core/results/tables/run_table.hpp"

namespace eigenscope::results {

/// One cell for each series, in a condition.
using Standings = std::function<std::vector<Cell>(std::size_t condition)>;

inline constexpr std::string_view rank_legend =
    "1 being the best, averaged over the tasks that every method has run on. Ties share their ranks.";

/// The standings of those conditions in which every series has a value.
std::vector<std::vector<Cell>> complete_standings(const std::vector<std::size_t>& conditions,
                                                  const Standings& standings);

/// Each series' average rank over those conditions.
std::vector<Cell> rank_cells(const RunTable& run_table, const std::vector<std::size_t>& conditions,
                             const Standings& standings, Better better = Better::higher);
/// A row of them for each set of conditions that differ only in the task.
Table rank_table(const RunTable& run_table, Table heading, const Standings& standings);

} // namespace eigenscope::results
