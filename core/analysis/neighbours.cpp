#include "core/analysis/neighbours.hpp"

#include "core/analysis/distances.hpp"
#include "core/analysis/neighbour_index.hpp"
#include "core/analysis/shortlist.hpp"
#include "core/base/error.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace eigenscope::analysis {

namespace {

Neighbours exact_neighbours(const Space& space, std::size_t k, const Progress& progress) {
    Neighbours result{k, std::vector<Neighbour>(space.rows() * k), first_rows(space.rows())};
    const DistancesTo all(space.read(result.order));
    parallel_ranges(space.rows(), PackedRows<float>::block, [&](std::size_t first, std::size_t last) {
        throw_if_cancelled(progress.stop);
        all.compare(space.read(std::span(result.order).subspan(first, last - first)),
                    [&](std::size_t query, std::span<float> scores) {
                        Shortlist nearest(k);
                        nearest.offer(result.order, scores.data(), first + query);
                        nearest.write_to(result.of(first + query));
                    });
    });
    return result;
}

/// Differences keep the precision that products lose between close points.
void measure_exactly(const Space& space, Neighbours& neighbours) {
    parallel_ranges(space.rows(), 256, [&](std::size_t first, std::size_t last) {
        Matrix pair(2, space.columns());
        for (const std::uint32_t row : std::span(neighbours.order).subspan(first, last - first)) {
            space.read(row, pair.row(0));
            for (Neighbour& neighbour : neighbours.of(row)) {
                space.read(neighbour.row, pair.row(1));
                neighbour.squared_distance = squared_distance(pair.row(0), pair.row(1));
            }
            std::ranges::sort(neighbours.of(row));
        }
    });
}

std::vector<Neighbour> nearest_to(const Space& space, std::span<const float> place, std::size_t self, std::size_t k) {
    std::vector<float> distances(space.rows());
    parallel_ranges(space.rows(), 4096, [&](std::size_t first, std::size_t last) {
        std::vector<float> other(space.columns());
        for (std::size_t row = first; row < last; ++row) {
            space.read(row, other);
            distances[row] = squared_distance(place, other);
        }
    });
    std::vector<Neighbour> found(std::min(k, space.rows() - (self < space.rows() ? 1 : 0)));
    if (!found.empty()) {
        Shortlist nearest(found.size());
        nearest.offer(first_rows(space.rows()), distances.data(), self);
        nearest.write_to(found);
    }
    return found;
}

} // namespace

Neighbours nearest_neighbours(const Space& space, std::size_t k, const Progress& progress) {
    if (space.rows() < 2 || k == 0) {
        return {.order = first_rows(space.rows())};
    }
    const auto search = space.rows() <= exact_search_limit ? exact_neighbours : indexed_neighbours;
    Neighbours neighbours = search(space, std::min(k, space.rows() - 1), progress);
    measure_exactly(space, neighbours);
    return neighbours;
}

Neighbours quick_neighbours(const Space& space, std::size_t k, const Progress& progress) {
    constexpr std::size_t fewest_indexed = 2000;
    return space.rows() > fewest_indexed && k > 0 ? indexed_neighbours(space, std::min(k, space.rows() - 1), progress)
                                                  : nearest_neighbours(space, k, progress);
}

std::vector<Neighbour> neighbours_of(const Space& space, std::size_t row, std::size_t k) {
    std::vector<float> place(space.columns());
    space.read(row, place);
    return nearest_to(space, place, row, k);
}

std::vector<Neighbour> neighbours_of(const Space& space, std::span<const float> vector, std::size_t k) {
    return nearest_to(space, space.place(vector), space.rows(), k);
}

std::size_t shared_neighbours(std::span<const Neighbour> first, std::span<const Neighbour> second, std::size_t k) {
    return std::ranges::count_if(first.first(k), [&](const Neighbour& own) {
        return std::ranges::count(second.first(k), own.row, &Neighbour::row) > 0;
    });
}

Matrix directions_of(const Matrix& points) {
    require_finite(points);
    std::vector<double> lengths(points.rows);
    for (std::size_t row = 0; row < points.rows; ++row) {
        const auto own = points.row(row);
        lengths[row] = std::sqrt(std::transform_reduce(own.begin(), own.end(), 0.0, std::plus(),
                                                       [](double value) { return value * value; }));
    }
    // Left at the origin, a row of zeros would be nearer to every row than any whose cosine is below a half.
    Matrix directions(points.rows, points.columns + (std::ranges::count(lengths, 0.0) > 0 ? 1 : 0));
    for (std::size_t row = 0; row < points.rows; ++row) {
        if (lengths[row] > 0) {
            std::ranges::transform(points.row(row), directions.row(row).begin(),
                                   [length = lengths[row]](double value) { return value / length; });
        } else {
            directions.row(row).back() = 1;
        }
    }
    return directions;
}

void require_finite(const Matrix& points) {
    const auto bad = std::ranges::find_if(points.values, [](float value) { return !std::isfinite(value); });
    if (bad != points.values.end()) {
        const std::size_t place = bad - points.values.begin();
        throw InputError("row {}, column {} (counted from 0) of the embeddings is {}; remove or replace such values",
                         place / points.columns, place % points.columns, *bad);
    }
}

std::vector<const float*> row_pointers(const Matrix& points) {
    std::vector<const float*> pointers(points.rows);
    for (std::size_t row = 0; row < points.rows; ++row) {
        pointers[row] = points.row(row).data();
    }
    return pointers;
}

} // namespace eigenscope::analysis
