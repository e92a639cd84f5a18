#pragma once

// The measures of the spectrum that every run records, as tables show them.

#include "core/results/statistics/run_table.hpp"

#include <array>

namespace eigenscope::results {

/// The rows or columns of the tables of diversity. Centred RankMe is read from the snapshots' spectra.
inline constexpr std::array tabulated_measures{"gm_5",  "gm_10",  "gm_20",          "hm_5",         "hm_10",
                                               "hm_20", "rankme", "centred_rankme", "top_share_10", "mean_norm"};

/// The measure as tables show it. They have one decimal, so a share is given in per cent.
analysis::QuantityInfo tabulated(const std::string& name);

/// That measure on the evaluation set's probe rows.
Statistic diversity_of(const RunTable& run_table, const std::string& name, Stage stage);

/// Sentences that say which vectors and rows were measured, and which runs were left out.
std::string diversity_caption(const RunTable& run_table);

} // namespace eigenscope::results
