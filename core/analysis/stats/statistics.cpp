#include "core/analysis/stats/statistics.hpp"

#include "core/analysis/undefined.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace eigenscope::analysis {
namespace {

/// Σ s·d for every pattern of signs s, ascending.
std::vector<double> signed_sums(std::span<const double> differences) {
    std::vector<double> sums = {0};
    for (const double difference : differences) {
        const auto count = sums.size();
        for (std::size_t index = 0; index < count; ++index) {
            sums.push_back(sums[index] - difference);
            sums[index] += difference;
        }
    }
    std::ranges::sort(sums);
    return sums;
}

/// 1 for the highest value.
std::vector<double> ranks_of(std::span<const double> values) {
    std::vector<double> ranks;
    for (const double value : values) {
        // Its tie with itself adds the other half.
        auto& rank = ranks.emplace_back(0.5);
        for (const double other : values) {
            rank += tied(other, value) ? 0.5 : other > value ? 1 : 0;
        }
    }
    return ranks;
}

} // namespace

double mean(std::span<const double> values) {
    return values.empty() ? undefined : std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double standard_deviation(std::span<const double> values) {
    if (values.size() < 2) {
        return undefined;
    }
    const double centre = mean(values);
    double squares = 0;
    for (const double value : values) {
        squares += (value - centre) * (value - centre);
    }
    return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

Interval confidence_interval(std::span<const double> values, double level) {
    if (values.size() < 2) {
        return {undefined, undefined};
    }
    const double error = standard_deviation(values) / std::sqrt(static_cast<double>(values.size()));
    const double reach = quantile(boost::math::students_t(values.size() - 1), (1 + level) / 2) * error;
    return {mean(values) - reach, mean(values) + reach};
}

double sign_flip_p_value(std::span<const double> differences) {
    constexpr std::size_t most_differences = 40;
    if (differences.empty() || differences.size() > most_differences) {
        return undefined;
    }
    double size = 0;
    for (const double difference : differences) {
        size += std::abs(difference);
    }
    // A pattern that equals the observed sum must count, however its own sum was rounded.
    const double bound = std::abs(std::reduce(differences.begin(), differences.end())) - 1e-12 * size;
    if (bound <= 0) {
        return 1;
    }
    // Each half's sums, met in the middle. The lower tail mirrors the upper.
    const auto first = signed_sums(differences.first(differences.size() / 2));
    const auto second = signed_sums(differences.subspan(differences.size() / 2));
    double upper_tail = 0;
    for (const double sum : first) {
        upper_tail += static_cast<double>(second.end() - std::ranges::lower_bound(second, bound - sum));
    }
    return 2 * upper_tail / static_cast<double>(first.size() * second.size());
}

bool tied(double first, double second) {
    return std::abs(first - second) <= 1e-12 * std::max(std::abs(first), std::abs(second));
}

Correlation spearman(std::span<const double> first, std::span<const double> second) {
    const auto first_ranks = ranks_of(first);
    auto second_ranks = ranks_of(second);
    const double middle = mean(first_ranks);
    const double scale =
        standard_deviation(first_ranks) * standard_deviation(second_ranks) * (static_cast<double>(first.size()) - 1);
    const auto correlation = [&] {
        return std::inner_product(first_ranks.begin(), first_ranks.end(), second_ranks.begin(), 0.0, std::plus(),
                                  [middle](double one, double other) { return (one - middle) * (other - middle); }) /
               scale;
    };
    const double coefficient = first.size() < 3 ? undefined : correlation();
    if (std::isnan(coefficient)) {
        return {undefined, undefined};
    }
    constexpr std::size_t most_for_exact_test = 9;
    if (first.size() > most_for_exact_test) {
        const double freedom = static_cast<double>(first.size()) - 2;
        const double t = std::abs(coefficient) * std::sqrt(freedom / (1 - coefficient * coefficient));
        return {coefficient, std::isfinite(t) ? 2 * cdf(boost::math::students_t(freedom), -t) : 0};
    }
    double orders = 0;
    double as_extreme = 0;
    std::ranges::sort(second_ranks);
    do {
        ++orders;
        as_extreme += std::abs(correlation()) >= std::abs(coefficient) - 1e-12 ? 1 : 0;
    } while (std::ranges::next_permutation(second_ranks).found);
    return {coefficient, as_extreme / orders};
}

std::vector<double> average_ranks(const std::vector<std::vector<double>>& scores) {
    std::vector<double> averages(scores.empty() ? 0 : scores.front().size());
    for (const auto& task : scores) {
        const auto ranks = ranks_of(task);
        for (std::size_t method = 0; method < averages.size(); ++method) {
            averages[method] += ranks[method] / static_cast<double>(scores.size());
        }
    }
    return averages;
}

} // namespace eigenscope::analysis
