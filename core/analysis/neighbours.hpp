#pragma once

#include "core/analysis/space.hpp"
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

/// Each row's k nearest other rows, nearest first. Distances are between the rows as their Space gives them.
struct Neighbours {
    std::size_t k = 0;
    std::vector<Neighbour> found;
    /// All rows, in an order that puts near ones together if there are too many for the cache.
    std::vector<std::uint32_t> order;

    std::span<const Neighbour> of(std::size_t row) const { return std::span(found).subspan(row * k, k); }
    std::span<Neighbour> of(std::size_t row) { return std::span(found).subspan(row * k, k); }
};

/// Up to this many rows, `nearest_neighbours` compares every pair.
inline constexpr std::size_t exact_search_limit = 12000;

/// Beyond `exact_search_limit`, the neighbours are those of `indexed_neighbours`, with exact distances. k is capped at
/// rows − 1.
Neighbours nearest_neighbours(const Space& space, std::size_t k, const Progress& progress = {});
/// The neighbours to draw a map from. They come from the index as soon as that is quicker.
Neighbours quick_neighbours(const Space& space, std::size_t k, const Progress& progress = {});

/// The k rows nearest to one row, or to a further vector.
std::vector<Neighbour> neighbours_of(const Space& space, std::size_t row, std::size_t k);
std::vector<Neighbour> neighbours_of(const Space& space, std::span<const float> vector, std::size_t k);

/// How many of the first k neighbours of one list are among the first k of the other.
std::size_t shared_neighbours(std::span<const Neighbour> first, std::span<const Neighbour> second, std::size_t k);

/// The rows scaled to length 1, so that the nearest by Euclidean distance are the nearest by cosine. A row of zeros
/// gets a cosine of 0 with every other direction, through a further column. Throws as `require_finite` does.
Matrix directions_of(const Matrix& points);

/// Throws InputError, naming the row and column, if a value is NaN or infinite.
void require_finite(const Matrix& points);

/// A pointer to the start of each row.
std::vector<const float*> row_pointers(const Matrix& points);

} // namespace eigenscope::analysis
