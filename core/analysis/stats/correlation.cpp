#include "core/analysis/stats/correlation.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace eigenscope::analysis {
namespace {

using Column = std::vector<double>;

double sum_of_products(const Column& first, const Column& second) {
    return std::inner_product(first.begin(), first.end(), second.begin(), 0.0);
}

/// Takes sums of centred products. A sum of squares at or below its floor is rounding error, and counts as 0.
double correlation_of(double cross, double first, double second, double first_floor = 0, double second_floor = 0) {
    return first <= first_floor || second <= second_floor ? 0 : cross / std::sqrt(first * second);
}

Column centred(std::span<const float> values) {
    Column column(values.begin(), values.end());
    const double mean = std::reduce(column.begin(), column.end()) / static_cast<double>(column.size());
    std::ranges::for_each(column, [mean](double& value) { value -= mean; });
    return column;
}

/// The rows in ascending order of their values, with tied ones together.
class Order {
public:
    explicit Order(std::span<const float> values) : levels(values.size()) {
        std::vector<std::size_t> rows(values.size());
        std::iota(rows.begin(), rows.end(), 0);
        std::ranges::sort(rows, [&](auto one, auto other) { return std::weak_order(values[one], values[other]) < 0; });
        for (const std::size_t row : rows) {
            if (ties.empty() || values[ties.back().front()] != values[row]) {
                ties.emplace_back();
            }
            ties.back().push_back(row);
            levels[row] = ties.size() - 1;
        }
    }

    /// For each row i, Σⱼ sgn(xᵢ − xⱼ)·wⱼ.
    Column signed_sums(const Column& weights) const {
        Column sums(weights.size());
        double below = 0;
        double above = std::reduce(weights.begin(), weights.end());
        for (const auto& tie : ties) {
            double own = 0;
            std::ranges::for_each(tie, [&](std::size_t row) { own += weights[row]; });
            above -= own;
            std::ranges::for_each(tie, [&](std::size_t row) { sums[row] = below - above; });
            below += own;
        }
        return sums;
    }

    Column centred_ranks() const { return signed_sums(Column(levels.size(), 0.5)); }

    std::vector<std::vector<std::size_t>> ties;
    /// For each row, the index of its group in `ties`.
    std::vector<std::size_t> levels;
};

/// Counts of levels, as a Fenwick tree.
class LevelCounts {
public:
    explicit LevelCounts(std::size_t levels) : tree_(levels + 1) {}

    void add(std::size_t level) {
        for (std::size_t node = level + 1; node < tree_.size(); node += node & -node) {
            ++tree_[node];
        }
    }

    /// The number of added levels below `level`, minus the number above it.
    double balance(std::size_t level) const { return below(level) + below(level + 1) - below(tree_.size() - 1); }

private:
    double below(std::size_t level) const {
        double count = 0;
        for (std::size_t node = level; node > 0; node -= node & -node) {
            count += tree_[node];
        }
        return count;
    }

    Column tree_;
};

/// For each row i, Σⱼ sgn(xᵢ − xⱼ)·sgn(yᵢ − yⱼ).
Column concordances(const Order& first, const Order& second) {
    Column sums(first.levels.size());
    const auto sweep = [&](const auto& begin, const auto& end, double sign) {
        LevelCounts passed(second.ties.size());
        std::for_each(begin, end, [&](const auto& tie) {
            std::ranges::for_each(tie,
                                  [&](std::size_t row) { sums[row] += sign * passed.balance(second.levels[row]); });
            std::ranges::for_each(tie, [&](std::size_t row) { passed.add(second.levels[row]); });
        });
    };
    sweep(first.ties.begin(), first.ties.end(), 1);
    sweep(first.ties.rbegin(), first.ties.rend(), -1);
    return sums;
}

/// For each row, the sum of the other rows' products of centred ranks among themselves. Without row i, row j's centred
/// rank changes by sgn(xᵢ − xⱼ) / 2.
Column rank_products_without_row(const Order& first, const Order& second) {
    const Column first_ranks = first.centred_ranks();
    const Column second_ranks = second.centred_ranks();
    const Column by_first = first.signed_sums(second_ranks);
    const Column by_second = second.signed_sums(first_ranks);
    const double all = sum_of_products(first_ranks, second_ranks);
    Column products = concordances(first, second);
    for (std::size_t row = 0; row < products.size(); ++row) {
        products[row] =
            all - first_ranks[row] * second_ranks[row] + (by_first[row] + by_second[row]) / 2 + products[row] / 4;
    }
    return products;
}

Column products_without_row(const Column& first, const Column& second) {
    const auto rows = static_cast<double>(first.size());
    const double all = sum_of_products(first, second);
    Column products(first.size());
    std::ranges::transform(first, second, products.begin(),
                           [&](double one, double other) { return all - one * other * rows / (rows - 1); });
    return products;
}

Column correlations_of(Column cross, const Column& first, const Column& second) {
    const auto floor_of = [](const Column& sums) { return sums.empty() ? 0 : 1e-12 * std::ranges::max(sums); };
    const double first_floor = floor_of(first);
    const double second_floor = floor_of(second);
    for (std::size_t row = 0; row < cross.size(); ++row) {
        cross[row] = correlation_of(cross[row], first[row], second[row], first_floor, second_floor);
    }
    return cross;
}

double correlation_of(const Column& first, const Column& second) {
    return correlation_of(sum_of_products(first, second), sum_of_products(first, first),
                          sum_of_products(second, second));
}

} // namespace

double pearson_score(std::span<const float> first, std::span<const float> second) {
    return correlation_of(centred(first), centred(second));
}

double spearman_score(std::span<const float> first, std::span<const float> second) {
    return correlation_of(Order(first).centred_ranks(), Order(second).centred_ranks());
}

std::vector<double> pearson_without_row(std::span<const float> first, std::span<const float> second) {
    const Column one = centred(first);
    const Column other = centred(second);
    return correlations_of(products_without_row(one, other), products_without_row(one, one),
                           products_without_row(other, other));
}

std::vector<double> spearman_without_row(std::span<const float> first, std::span<const float> second) {
    const Order one(first);
    const Order other(second);
    return correlations_of(rank_products_without_row(one, other), rank_products_without_row(one, one),
                           rank_products_without_row(other, other));
}

} // namespace eigenscope::analysis
