#pragma once

#include "core/analysis/stats/statistics.hpp"

#include <cstdint>
#include <memory>
#include <optional>

// The uncertainty of a difference between two methods. docs/reference/findings.md gives the method.
namespace eigenscope::analysis {

inline constexpr double significance = 0.05;

/// One method's values on one task.
struct SeedValues {
    /// The seeds are in ascending order.
    std::vector<std::int64_t> seeds;
    std::vector<double> values;
    /// For each seed, its value with each row left out in turn, in the unit of `values`. It is empty if the values do
    /// not depend on rows.
    std::vector<std::shared_ptr<const std::vector<double>>> without_row;
    /// Whether a few groups of rows were left out in turn, in place of single rows.
    bool rows_in_groups = false;
};

/// An estimate, with the parts of its variance.
struct Difference {
    struct SeedPart {
        /// The variance of the mean over the seeds. It is NaN for a single seed.
        double variance;
        std::size_t seeds;
    };

    double estimate = 0;
    std::vector<SeedPart> seed_parts;
    /// The variance that comes from the choice of evaluation rows, and the part of it that all seeds share, which more
    /// seeds do not reduce.
    double row_variance = 0;
    double shared_row_variance = 0;
    /// The number of groups of rows that those variances were estimated from, or 0 for single rows.
    std::size_t row_groups = 0;

    /// The confidence interval, or NaN with one seed. Each part of the variance takes its own quantile, so the level
    /// holds whichever part dominates.
    Interval interval(double alpha = significance) const;
    /// The least alpha at which the interval excludes 0. It is NaN with one seed.
    double p_value() const;
};

/// The first method's mean minus the second's. Rows are always paired, and seeds are if both have the same ones.
Difference difference_of(const SeedValues& first, const SeedValues& second);

/// The mean of the differences on several tasks, whose rows are independent of each other.
Difference mean_difference(std::span<const Difference> differences);

struct TestResult {
    /// The p-value, adjusted for the family of comparisons.
    double p_value;
    /// The level at which Holm's procedure tested the difference. The interval at this level excludes 0 exactly if the
    /// difference is significant.
    double alpha;
    bool significant;
};

/// Holm's step-down procedure. A difference that cannot be tested is not significant, and does not count in the family.
std::vector<TestResult> holm(std::span<const Difference> family);

/// The size of a study that is needed for some power or precision.
struct SampleSize {
    std::size_t seeds;
    /// The factor by which the number of evaluation rows must grow.
    std::size_t row_factor;
};

/// The size that gives 80% power if the estimate is the true difference. Returns nothing with one seed, or if 50 seeds
/// and 100 times the rows would not suffice.
std::optional<SampleSize> sample_size_for_power(const Difference& difference, double alpha);
/// The size that brings the interval's half-width down to `reach`. Returns nothing in the same cases.
std::optional<SampleSize> sample_size_for_precision(const Difference& difference, double alpha, double reach);

} // namespace eigenscope::analysis
