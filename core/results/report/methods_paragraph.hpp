#pragma once

#include "core/results/tables/run_table.hpp"

namespace eigenscope::results {

/// For a paper's methods section, from what the finished runs did. It names no path and no host.
std::string methods_paragraph(const RunTable& run_table);

} // namespace eigenscope::results
