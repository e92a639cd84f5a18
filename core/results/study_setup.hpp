#pragma once

// What a study ran, told from its runs' records.

#include "core/results/tables/run_table.hpp"

namespace eigenscope::results {

/// For a paper's methods section. It names no path and no host.
std::string methods_paragraph(const RunTable& run_table);

/// The models, the data and each method's settings.
std::vector<Table> setup_tables(const RunTable& run_table);

} // namespace eigenscope::results
