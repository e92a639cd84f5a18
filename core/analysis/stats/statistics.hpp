#pragma once

#include <algorithm>
#include <span>
#include <vector>

// Statistics over seeds and tasks. Each is NaN where there are too few values for it.
namespace eigenscope::analysis {

double mean(std::span<const double> values);
/// The sample standard deviation, which divides by n − 1.
double standard_deviation(std::span<const double> values);

struct Interval {
    double low;
    double high;

    /// The interval clamped to ±`reach`. Cutting off impossible values does not change the confidence level.
    Interval within(double reach) const { return {std::clamp(low, -reach, reach), std::clamp(high, -reach, reach)}; }
};

struct Correlation {
    double coefficient;
    /// The two-sided p-value. It is exact over all permutations for up to nine pairs, and comes from Student's
    /// distribution for more.
    double p_value;
};

/// Tied values share their ranks. It needs at least three pairs.
Correlation spearman(std::span<const double> first, std::span<const double> second);

/// Whether two scores are equal but for the rounding of the sums that made them.
bool tied(double first, double second);

/// Each method's rank averaged over tasks, from scores[task][method]. The highest score has rank 1, and tied scores
/// share their ranks' mean.
std::vector<double> average_ranks(const std::vector<std::vector<double>>& scores);

} // namespace eigenscope::analysis
