#pragma once

// The measures of the spectrum that every run records, as tables show them.

#include "core/results/query/recorded_measures.hpp"
#include "core/results/statistics/run_table.hpp"

namespace eigenscope::results {

/// The measure as tables show it. They have one decimal, so a share is given in per cent.
analysis::QuantityInfo tabulated(const std::string& name);

/// That measure on the evaluation set's probe rows.
Statistic diversity_of(const RunTable& run_table, const std::string& name, Stage stage);

/// Sentences that say which vectors and rows were measured, and which runs were left out.
std::string diversity_caption(const RunTable& run_table);

} // namespace eigenscope::results
