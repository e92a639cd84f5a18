#pragma once

#include "core/results/tables/run_table.hpp"

// Each method against the study's baseline. The tables of differences and the findings both come from these.
namespace eigenscope::results {

struct BaselineComparison {
    enum class Kind { task_score, other_score, transfer, rank, other_measure };

    Kind kind;
    std::size_t condition;
    std::string series;
    /// With its name in `eigenscope values`.
    analysis::QuantityInfo quantity;
    /// For transfer, the other task.
    spec::SplitName split;
    /// In the unit that the quantity is shown in.
    Cell own;
    Cell baseline;
    analysis::Difference difference;
    /// Within its family: the condition's comparisons of this kind, and for a score on this split.
    analysis::TestResult test;

    /// "higher", "lower" or "unclear".
    std::string verdict() const { return !test.significant ? "unclear" : difference.estimate > 0 ? "higher" : "lower"; }
    analysis::Interval interval() const { return difference.interval(test.alpha).within(quantity.widest_difference()); }
};

/// On every score, on transfer to other tasks, and on RankMe.
std::vector<BaselineComparison> main_comparisons(const RunTable& run_table, std::size_t condition);

/// On every other measure of the top layer's [CLS].
std::vector<BaselineComparison> measure_comparisons(const RunTable& run_table, std::size_t condition,
                                                    const Progress& progress);

/// Enough to show three figures of it.
int decimals_for(double value);

} // namespace eigenscope::results
