#pragma once

#include "core/results/statistics/run_table.hpp"

namespace eigenscope::results {

/// A paragraph for a paper's methods section, written from the finished runs' records. It names no path and no host.
std::string methods_paragraph(const RunTable& run_table);

} // namespace eigenscope::results
