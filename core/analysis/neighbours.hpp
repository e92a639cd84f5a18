#pragma once

#include "core/base/matrix.hpp"
#include "core/base/progress.hpp"

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

namespace eigenscope::analysis {

struct Neighbour {
    float squared_distance;
    std::uint32_t row;

    auto operator<=>(const Neighbour&) const = default;
};

/// Each row's k nearest other rows by Euclidean distance, nearest first. Distances are between `standardised` rows.
struct Neighbours {
    std::size_t k = 0;
    std::vector<Neighbour> found;

    std::span<const Neighbour> of(std::size_t row) const { return std::span(found).subspan(row * k, k); }
};

/// Up to this many rows, the search compares every pair.
inline constexpr std::size_t exact_search_limit = 12000;

/// Beyond `exact_search_limit`, a row is compared with about 6,000 others from the k-means cells nearest to it, which
/// keeps the cost close to linear. k is capped at rows − 1. Throws as `require_finite` does.
Neighbours nearest_neighbours(const Matrix& points, std::size_t k, const Progress& progress = {});

/// The k rows nearest to one row. The squared distances are between the rows as given, without standardising.
std::vector<Neighbour> neighbours_of(const Matrix& points, std::size_t row, std::size_t k);

/// The rows scaled to length 1, so that the nearest by Euclidean distance are the nearest by cosine. A row of zeros
/// gets a cosine of 0 with every other direction, through a further column. Throws as `require_finite` does.
Matrix directions_of(const Matrix& points);

/// Throws InputError, naming the row and column, if a value is NaN or infinite.
void require_finite(const Matrix& points);

/// The points centred and scaled so that the largest value is 1. Neighbours stay the same, and float32 products neither
/// overflow nor drown in a common offset. Throws as `require_finite` does.
Matrix standardised(const Matrix& points);

/// A pointer to the start of each row.
std::vector<const float*> row_pointers(const Matrix& points);

} // namespace eigenscope::analysis
