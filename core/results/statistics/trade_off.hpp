#pragma once

// Each method's score on the task against what it kept, and the method that this speaks for.

#include "core/results/statistics/retention.hpp"

namespace eigenscope::results {

/// Where one method stands in one condition.
struct Standing {
    enum class Status { candidate, scores_worse, failed };

    std::string series;
    Cell score;
    /// The kept share in per cent. Its count is 0 if it was not measured.
    Cell kept;
    /// The number of runs that failed, or that score no better than the trivial baseline on the evaluation rows.
    std::size_t failed_runs = 0;
    Status status = Status::candidate;
    /// The method that the score was tested against, and the score minus that method's. It is the best scorer, unless
    /// only the baseline is shown to score better. The name is empty for the best scorer itself.
    std::string rival;
    Estimate shortfall;
};

/// It refers into the RunTable that it was made from.
struct TradeOff {
    analysis::QuantityInfo metric;
    std::vector<RetentionSet> sets;
    /// The methods that have a score, in the study's order.
    std::vector<Standing> methods;
    /// Indices into `methods`. The best scorer is the best of those that failed least often.
    std::optional<std::size_t> best_scorer;
    std::optional<std::size_t> advised;
    /// Whether every candidate is within a point of keeping exactly all, so that the score decides.
    bool nothing_lost = false;

    /// NaN unless the task is scored from vectors.
    double pretrained_score = store::undefined;

    bool has_kept_shares() const;
    /// The candidates whose kept share is known, the one that keeps most first.
    std::vector<const Standing*> keepers() const;
};

/// Advises the method that keeps most among those that did not fail and are not shown to score worse.
TradeOff trade_off_in(const RunTable& run_table, std::size_t condition);

/// The pre-trained model's score on the evaluation rows, as it is shown. It is NaN unless the task is scored from
/// vectors.
double pretrained_score(const Member& member);

/// Whether the run failed, or passed on its held-out rows although the evaluation rows show that it learned nothing.
bool learned_nothing(const Member& member);

} // namespace eigenscope::results
