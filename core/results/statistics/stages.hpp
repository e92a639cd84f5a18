#pragma once

// Helpers for tables that show each method's tuned model beside the pre-trained one.

#include "core/results/statistics/run_table.hpp"

namespace eigenscope::results {

using StagedStatistic = std::function<Statistic(Stage)>;

std::vector<std::string> with_pretrained(std::vector<std::string> series);

/// For the pre-trained model and then each series, the mean of the quantity's cells over conditions and `variants`.
std::vector<Cell> mean_cells(const RunTable& run_table, const std::vector<std::size_t>& conditions,
                             const std::vector<StagedStatistic>& variants);

/// Adds rows for the pre-trained model and each series, with a column for each quantity, and marks each column's best.
void add_method_rows(const RunTable& run_table, std::size_t condition, const std::vector<StagedStatistic>& columns,
                     Table& table);

} // namespace eigenscope::results
