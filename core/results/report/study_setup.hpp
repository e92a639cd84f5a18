#pragma once

// What a study ran, told from its runs' records.

#include "core/results/tables/run_table.hpp"

namespace eigenscope::results {

/// The models, the data and each method's settings.
std::vector<Table> setup_tables(const RunTable& run_table);

} // namespace eigenscope::results
