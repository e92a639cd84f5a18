#pragma once

#include "core/results/statistics/run_table.hpp"

// Comparisons of each method with the study's baseline. The tables of differences and the findings both use them.
namespace eigenscope::results {

struct BaselineComparison {
    enum class Kind { task_score, other_score, retention, transfer, rank, other_measure };

    Kind kind;
    std::size_t condition;
    std::string series;
    /// The quantity, under its name in `eigenscope values`.
    analysis::QuantityInfo quantity;
    /// The split, or for a retention or transfer score the other task.
    spec::SplitName split;
    /// The method's and the baseline's cells, in the unit that the quantity is shown in.
    Cell own;
    Cell baseline;
    analysis::Difference difference;
    /// The test after Holm's correction. The family is the condition's comparisons of this kind, and each split's
    /// scores form families of their own.
    analysis::TestResult test;

    /// "higher", "lower" or "unclear".
    std::string verdict() const { return !test.significant ? "unclear" : difference.estimate > 0 ? "higher" : "lower"; }
    analysis::Interval interval() const { return difference.interval(test.alpha).within(quantity.widest_difference()); }
};

/// Compares every score, retention, the transfer to other tasks, and both forms of RankMe.
std::vector<BaselineComparison> main_comparisons(const RunTable& run_table, std::size_t condition);

/// Whether `main_comparisons` compares that measure.
inline bool is_main_measure(std::string_view name) {
    return name == "rankme" || name == "centred_rankme";
}

/// Compares every other measure of the top layer.
std::vector<BaselineComparison> measure_comparisons(const RunTable& run_table, std::size_t condition,
                                                    const Progress& progress);

/// The number of decimals, at most four, that shows three significant digits of the value.
int decimals_for(double value);

} // namespace eigenscope::results
