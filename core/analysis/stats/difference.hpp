#pragma once

#include "core/analysis/stats/statistics.hpp"

#include <cstdint>
#include <memory>
#include <optional>

// How sure a difference between two methods is. docs/findings.md gives the method and its simulation.
namespace eigenscope::analysis {

inline constexpr double significance = 0.05;

/// One method's values on one task.
struct SeedValues {
    /// Ascending.
    std::vector<std::int64_t> seeds;
    std::vector<double> values;
    /// For each seed, its value with each row left out in turn, in the unit of `values`. Empty if no rows enter it.
    std::vector<std::shared_ptr<const std::vector<double>>> without_row;
    /// Whether a few groups of rows were left out in turn, in place of single rows.
    bool rows_in_groups = false;
};

/// An estimate, with the parts of its variance.
struct Difference {
    struct SeedPart {
        /// Of the mean over the seeds. NaN for a single seed.
        double variance;
        std::size_t seeds;
    };

    double estimate = 0;
    std::vector<SeedPart> seed_parts;
    /// From the choice of evaluation rows, and the part of that which all seeds share, so that more seeds leave it.
    double row_variance = 0;
    double shared_row_variance = 0;
    /// How many groups of rows those were estimated from, or 0 for single rows.
    std::size_t row_groups = 0;

    /// Each part takes its own quantile, so the level holds however the parts compare. NaN with one seed.
    Interval interval(double alpha = significance) const;
    /// The least alpha at which the interval leaves out 0. NaN with one seed.
    double p_value() const;
};

/// The first's mean less the second's. Seeds are paired if both have the same, and rows always.
Difference difference_of(const SeedValues& first, const SeedValues& second);

/// Over tasks, which have rows of their own.
Difference mean_difference(std::span<const Difference> differences);

struct TestResult {
    /// Adjusted for the family.
    double p_value;
    /// The level at which Holm's procedure tested it, so that its interval leaves out 0 exactly if it is called.
    double alpha;
    bool significant;
};

/// Holm's step-down procedure. A difference that cannot be tested is not called, and does not count in the family.
std::vector<TestResult> holm(std::span<const Difference> family);

/// What would call a difference four times in five, if the estimate is the truth.
struct SampleSize {
    std::size_t seeds;
    /// Times as many evaluation rows.
    std::size_t row_factor;
};

/// Nothing if 50 seeds and 100 times the rows would not do, or with one seed.
std::optional<SampleSize> sample_size_for_power(const Difference& difference, double alpha);
/// Likewise, what would bring the interval within `reach` of the estimate.
std::optional<SampleSize> sample_size_for_precision(const Difference& difference, double alpha, double reach);

} // namespace eigenscope::analysis
