#pragma once

#include "core/results/statistics/comparisons.hpp"
#include "core/results/tables/table_group.hpp"

namespace eigenscope::results {

/// A row for each comparison that `compare` gives for a condition. The baseline's name is appended to the title.
Table differences_table(const RunTable& run_table, Table heading,
                        const std::function<std::vector<BaselineComparison>(std::size_t)>& compare);

} // namespace eigenscope::results
