#include "core/analysis/stats/statistics.hpp"

#include "core/analysis/undefined.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace eigenscope::analysis {
namespace {

/// The highest value has rank 1.
std::vector<double> ranks_of(std::span<const double> values) {
    std::vector<double> ranks;
    for (const double value : values) {
        // A rank starts at 0.5, because the value's tie with itself adds another 0.5.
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
