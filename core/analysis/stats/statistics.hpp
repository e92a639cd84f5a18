#pragma once

#include <algorithm>
#include <span>
#include <vector>

// Statistics over seeds and tasks. Each is NaN where there are too few values for it.
namespace eigenscope::analysis {

double mean(std::span<const double> values);
/// Of a sample: it divides by n − 1.
double standard_deviation(std::span<const double> values);

struct Interval {
    double low;
    double high;

    /// Without what lies further than `reach` from 0. Cutting off impossible values leaves the level as it was.
    Interval within(double reach) const { return {std::clamp(low, -reach, reach), std::clamp(high, -reach, reach)}; }
};

struct Correlation {
    double coefficient;
    /// Two-sided: exact over all orders for up to nine pairs, and from Student's distribution for more.
    double p_value;
};

/// Spearman's, with tied values sharing their ranks. Needs three pairs.
Correlation spearman(std::span<const double> first, std::span<const double> second);

/// Whether two scores are equal but for the rounding of the sums that made them.
bool tied(double first, double second);

/// Each method's rank averaged over tasks, from scores[task][method]. The highest score has rank 1, and tied scores
/// share their ranks' mean.
std::vector<double> average_ranks(const std::vector<std::vector<double>>& scores);

} // namespace eigenscope::analysis
