#pragma once

// A study's setup, as its runs recorded it.

#include "core/results/statistics/run_table.hpp"

namespace eigenscope::results {

/// Tables of the models, the data and each method's settings.
std::vector<Table> setup_tables(const RunTable& run_table);

} // namespace eigenscope::results
