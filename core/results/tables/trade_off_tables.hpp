#pragma once

// The plot of each method's score against what it kept, and the table that goes with it.

#include "core/results/statistics/trade_off.hpp"
#include "core/results/tables/study_results.hpp"

namespace eigenscope::results {

/// The name of the table, and the start of the figures' names.
inline constexpr std::string_view trade_off_name = "trade-off";

/// A row for the pre-trained model and each method of one condition. It is narrow enough to stand beside the plot.
Table standings_table(const RunTable& run_table, std::size_t condition, const TradeOff& trade);

/// The panel has no series if no method's kept share is known.
SummaryFigure trade_off_figure(const RunTable& run_table, std::size_t condition, const TradeOff& trade);

/// The sentence that tells a table's reader what Kept is.
inline constexpr std::string_view kept_caption =
    "Kept is the share of the pre-trained model's score that remains on what else the model must do.";

} // namespace eigenscope::results
