#pragma once

// Means and differences with an interval that says something at any number of seeds.

#include "core/results/statistics/cells.hpp"

#include <cmath>

namespace eigenscope::results {

/// The fewest seeds at which an interval over seeds is narrow enough to be of use.
inline constexpr std::size_t useful_seeds = 3;

struct Estimate {
    double value = NAN;
    /// The 95% confidence interval over seeds and rows. With fewer than `useful_seeds` it is the interval over rows,
    /// widened by half the gap between two seeds, and holds for these runs alone. It is NaN if no test is possible.
    analysis::Interval interval{NAN, NAN};
    /// For a difference, the smaller of the two sides' numbers.
    std::size_t seeds = 0;

    bool covers_seeds() const { return seeds >= useful_seeds; }
    bool has_interval() const { return !std::isnan(interval.low); }
    /// "higher", "lower" or "unclear".
    std::string verdict() const { return interval.low > 0 ? "higher" : interval.high < 0 ? "lower" : "unclear"; }
    /// The interval of a difference, as in "95% confidence interval −2.9 to +2.5". It is empty if there is none.
    std::string interval_words(int decimals = 1) const;
};

/// The mean of a cell that RunTable::cell made. The interval is cut off at `possible`.
Estimate estimate_of(const Cell& cell, analysis::Interval possible);

/// `first` minus `second`, on the same rows. The interval is cut off at ±`widest`.
Estimate estimated_difference(const Cell& first, const Cell& second, double widest);

} // namespace eigenscope::results
