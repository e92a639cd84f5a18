#include "core/analysis/projection/affinities.hpp"

#include "core/analysis/parallel.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::analysis {
namespace {

/// Fills `weights` with the Gaussian of this precision and returns its entropy.
double gaussian_weights(std::span<const Neighbour> neighbours, double precision, std::span<float> weights) {
    double total = 0;
    double weighted_exponents = 0;
    for (std::size_t index = 0; index < neighbours.size(); ++index) {
        // Measuring from the nearest keeps the total from underflowing.
        const double exponent = precision * (neighbours[index].squared_distance - neighbours[0].squared_distance);
        weights[index] = exponent < 50 ? std::exp(static_cast<float>(-exponent)) : 0;
        total += weights[index];
        weighted_exponents += weights[index] * exponent;
    }
    for (float& weight : weights) {
        weight /= total;
    }
    return std::log(total) + weighted_exponents / total;
}

void calibrate(std::span<const Neighbour> neighbours, double perplexity, std::span<float> weights) {
    const double spread = neighbours.back().squared_distance - neighbours.front().squared_distance;
    // Bisects the logarithm of the precision, relative to the spread, so that the data's scale does not matter.
    double low = -20;
    double high = 40;
    for (int round = 0; round < 40; ++round) {
        const double middle = (low + high) / 2;
        const double precision = spread > 0 ? std::exp(middle) / spread : 0;
        const double excess = gaussian_weights(neighbours, precision, weights) - std::log(perplexity);
        if (std::abs(excess) < 1e-5 || precision == 0) {
            return;
        }
        (excess > 0 ? low : high) = middle;
    }
}

} // namespace

Affinities joint_affinities(const Neighbours& neighbours, double perplexity) {
    const std::size_t k = neighbours.k;
    const std::size_t rows = k > 0 ? neighbours.found.size() / k : 0;
    std::vector<float> conditional(rows * k);
    parallel_ranges(rows, 1024, [&](std::size_t first, std::size_t last) {
        for (std::size_t row = first; row < last; ++row) {
            calibrate(neighbours.of(row), perplexity, std::span(conditional).subspan(row * k, k));
        }
    });

    std::vector<std::vector<std::pair<std::uint32_t, float>>> entries(rows);
    for (std::size_t index = 0; index < conditional.size(); ++index) {
        const std::uint32_t other = neighbours.found[index].row;
        const float half = conditional[index] / (2.F * rows);
        entries[index / k].emplace_back(other, half);
        entries[other].emplace_back(index / k, half);
    }
    Affinities result{.starts = {0}};
    for (auto& row : entries) {
        std::ranges::sort(row);
        for (const auto& [column, value] : row) {
            if (result.columns.size() > result.starts.back() && result.columns.back() == column) {
                result.values.back() += value;
            } else {
                result.columns.push_back(column);
                result.values.push_back(value);
            }
        }
        result.starts.push_back(result.columns.size());
    }
    return result;
}

} // namespace eigenscope::analysis
