#include "core/analysis/stats/difference.hpp"

#include "core/analysis/undefined.hpp"

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/tools/roots.hpp>

#include <algorithm>
#include <functional>
#include <numeric>

namespace eigenscope::analysis {
namespace {

double squared(double value) {
    return value * value;
}

Difference::SeedPart seed_part(std::span<const double> values) {
    return {squared(standard_deviation(values)) / static_cast<double>(values.size()), values.size()};
}

double jackknife_variance(std::span<const double> left_out) {
    const auto rows = static_cast<double>(left_out.size());
    return rows < 2 ? 0 : squared(standard_deviation(left_out) * (rows - 1)) / rows;
}

void add_row_variance(Difference& difference, const SeedValues& first, const SeedValues& second) {
    const std::size_t rows = first.without_row.front()->size();
    difference.row_groups = first.rows_in_groups ? rows : 0;
    std::vector<double> averaged(rows);
    for (const auto& [side, sign] : {std::pair(&first, 1.0), {&second, -1.0}}) {
        for (const auto& scores : side->without_row) {
            for (std::size_t row = 0; row < rows; ++row) {
                averaged[row] += sign * scores->at(row) / static_cast<double>(side->without_row.size());
            }
        }
    }
    difference.row_variance = difference.shared_row_variance = jackknife_variance(averaged);
    if (const auto seeds = static_cast<double>(first.seeds.size()); first.seeds == second.seeds && seeds > 1) {
        // One seed's variance is shared + own, and that of the mean is shared + own / seeds.
        double single = 0;
        for (std::size_t seed = 0; seed < first.seeds.size(); ++seed) {
            std::ranges::transform(*first.without_row[seed], *second.without_row[seed], averaged.begin(), std::minus());
            single += jackknife_variance(averaged) / seeds;
        }
        difference.shared_row_variance = std::max(0.0, (seeds * difference.row_variance - single) / (seeds - 1));
    }
}

double margin_of(const Difference& difference, double alpha) {
    const auto students = [alpha](std::size_t count) {
        return count < 2 ? undefined : quantile(boost::math::students_t(static_cast<double>(count - 1)), alpha / 2);
    };
    const double row_quantile =
        difference.row_groups > 0 ? students(difference.row_groups) : quantile(boost::math::normal(), alpha / 2);
    double sum = difference.row_variance * squared(row_quantile);
    for (const auto& [variance, seeds] : difference.seed_parts) {
        sum += variance * squared(students(seeds));
    }
    return std::sqrt(sum);
}

Difference scaled_up(Difference difference, const SampleSize& sample_size) {
    const auto share = [&](std::size_t seeds) {
        return static_cast<double>(seeds) / static_cast<double>(std::max(seeds, sample_size.seeds));
    };
    const double own = difference.row_variance - difference.shared_row_variance;
    difference.row_variance = (difference.shared_row_variance + own * share(difference.seed_parts.front().seeds)) /
                              static_cast<double>(sample_size.row_factor);
    for (auto& part : difference.seed_parts) {
        part = {part.variance * share(part.seeds), std::max(part.seeds, sample_size.seeds)};
    }
    return difference;
}

std::optional<SampleSize> least_sample_size(const Difference& difference,
                                            const std::function<bool(const Difference&)>& suffices) {
    const std::size_t now = std::ranges::min(difference.seed_parts, {}, &Difference::SeedPart::seeds).seeds;
    // More rows are often unavailable, so more seeds are tried first.
    for (const auto& [factor, most_seeds] :
         {std::pair(1U, 20U), {2, 20}, {3, 20}, {5, 20}, {10, 20}, {20, 20}, {50, 50}, {100, 50}}) {
        for (std::size_t seeds = factor == 1 ? now + 1 : now; seeds <= most_seeds; ++seeds) {
            if (const SampleSize sample_size{seeds, difference.row_variance > 0 ? factor : 1};
                suffices(scaled_up(difference, sample_size))) {
                return sample_size;
            }
        }
    }
    return std::nullopt;
}

} // namespace

Interval Difference::interval(double alpha) const {
    const double reach = margin_of(*this, alpha);
    return {estimate - reach, estimate + reach};
}

double Difference::p_value() const {
    constexpr double least_log_p = -30;
    const auto excess = [this](double log_alpha) { return margin_of(*this, std::exp(log_alpha)) - std::abs(estimate); };
    const double at_least = excess(least_log_p);
    if (std::isnan(at_least) || estimate == 0) {
        return std::isnan(at_least) ? undefined : 1;
    }
    if (at_least <= 0) {
        return std::exp(least_log_p);
    }
    std::uintmax_t most_steps = 60;
    return std::exp(boost::math::tools::toms748_solve(excess, least_log_p, 0.0,
                                                      boost::math::tools::eps_tolerance<double>(36), most_steps)
                        .second);
}

Difference difference_of(const SeedValues& first, const SeedValues& second) {
    Difference difference{.estimate = mean(first.values) - mean(second.values)};
    if (first.seeds == second.seeds) {
        std::vector<double> paired(first.values.size());
        std::ranges::transform(first.values, second.values, paired.begin(), std::minus());
        difference.seed_parts = {seed_part(paired)};
    } else {
        difference.seed_parts = {seed_part(first.values), seed_part(second.values)};
    }
    if (!first.without_row.empty() && !second.without_row.empty()) {
        add_row_variance(difference, first, second);
    }
    return difference;
}

Difference mean_difference(std::span<const Difference> differences) {
    const auto tasks = static_cast<double>(differences.size());
    Difference overall;
    for (const Difference& own : differences) {
        overall.estimate += own.estimate / tasks;
        overall.row_variance += own.row_variance / squared(tasks);
        overall.shared_row_variance += own.shared_row_variance / squared(tasks);
        overall.row_groups = std::max(overall.row_groups, own.row_groups);
        for (const auto& [variance, seeds] : own.seed_parts) {
            overall.seed_parts.push_back({variance / squared(tasks), seeds});
        }
    }
    return overall;
}

std::vector<TestResult> holm(std::span<const Difference> family) {
    std::vector<TestResult> tests;
    std::vector<std::size_t> order;
    for (const Difference& difference : family) {
        if (!std::isnan(tests.emplace_back(difference.p_value(), significance, false).p_value)) {
            order.push_back(tests.size() - 1);
        }
    }
    std::ranges::stable_sort(order, {}, [&](std::size_t index) { return tests[index].p_value; });
    TestResult before{0, significance, true};
    for (std::size_t left = order.size(); const std::size_t index : order) {
        const auto remaining = static_cast<double>(left--);
        const double adjusted = std::clamp(remaining * tests[index].p_value, before.p_value, 1.0);
        // The procedure stops at the first difference that is not significant, and the rest keep its level.
        before = tests[index] = {adjusted, before.significant ? significance / remaining : before.alpha,
                                 adjusted < significance};
    }
    return tests;
}

std::optional<SampleSize> sample_size_for_power(const Difference& difference, double alpha) {
    const double power_quantile = quantile(boost::math::normal(), 0.8);
    const auto settles = [&](const Difference& future) {
        double variance = future.row_variance;
        std::ranges::for_each(future.seed_parts, [&](const auto& part) { variance += part.variance; });
        return std::abs(difference.estimate) > margin_of(future, alpha) + power_quantile * std::sqrt(variance);
    };
    return least_sample_size(difference, settles);
}

std::optional<SampleSize> sample_size_for_precision(const Difference& difference, double alpha, double reach) {
    return least_sample_size(difference, [&](const Difference& future) { return margin_of(future, alpha) <= reach; });
}

} // namespace eigenscope::analysis
