#include "core/results/statistics/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace eigenscope::results {
namespace {

Estimate estimate_from(analysis::Difference difference, analysis::Interval possible) {
    Estimate estimate{.value = difference.estimate,
                      .seeds =
                          std::ranges::min(difference.seed_parts, {}, &analysis::Difference::SeedPart::seeds).seeds};
    double seed_variance = 0;
    if (!estimate.covers_seeds()) {
        // The standard error of two seeds' mean is half the gap between them.
        for (const auto& part : std::exchange(difference.seed_parts, {})) {
            seed_variance += part.seeds > 1 ? part.variance : 0;
        }
    }
    const auto [low, high] = difference.interval();
    estimate.interval = {std::clamp(low - std::sqrt(seed_variance), possible.low, possible.high),
                         std::clamp(high + std::sqrt(seed_variance), possible.low, possible.high)};
    return estimate;
}

} // namespace

std::string Estimate::interval_words(int decimals) const {
    return has_interval() ? fmt::format("95% confidence interval {0}{1:+.{3}f} to {2:+.{3}f}",
                                        covers_seeds() ? "" : "over rows ", interval.low, interval.high, decimals)
                          : "";
}

Estimate estimate_of(const Cell& cell, analysis::Interval possible) {
    if (cell.parts.empty()) {
        return {};
    }
    // A mean is its difference from a method that scores 0 on every row.
    CellPart own = cell.parts.front();
    auto rows = own.read_rows ? own.read_rows() : decltype(own.sample.without_row)();
    own.read_rows = [&] { return rows; };
    CellPart zero = own;
    std::ranges::fill(zero.sample.values, 0);
    zero.unpaired_row_variance = 0;
    zero.read_rows = [&] {
        auto zeros = rows;
        std::ranges::fill(zeros, std::make_shared<std::vector<double>>(rows.empty() ? 0 : rows.front()->size()));
        return zeros;
    };
    return estimate_from(difference_of(own, zero, true), possible);
}

Estimate estimated_difference(const Cell& first, const Cell& second, double widest) {
    if (first.parts.empty() || second.parts.empty()) {
        return {};
    }
    analysis::Difference difference = difference_of(first.parts.front(), second.parts.front(), true);
    difference.row_variance = has_biased_lead(first, second) ? NAN : difference.row_variance;
    return estimate_from(std::move(difference), {-widest, widest});
}

} // namespace eigenscope::results
