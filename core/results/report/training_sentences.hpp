#pragma once

#include "core/results/statistics/run_table.hpp"

namespace eigenscope::results {

/// Each series with its runs, in the study's order.
using RunsBySeries = std::vector<std::pair<std::string, RunList>>;

/// Describes how the engine trained these runs, and where a series' settings differ. Each sentence ends with a space.
std::string training_sentences(const RunsBySeries& trained);

} // namespace eigenscope::results
