#include "core/analysis/projection/map_quality.hpp"

#include "core/analysis/neighbours.hpp"
#include "core/analysis/packed_rows.hpp"
#include "core/analysis/parallel.hpp"
#include "core/analysis/undefined.hpp"
#include "core/base/random.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <numeric>

namespace eigenscope::analysis {
namespace {

/// Σ max(0, rank − k) over a row's neighbours on the map. `scores` order all rows by their distance from it.
std::size_t rank_excess(const Matrix& map, std::size_t row, std::span<const float> scores, std::size_t k) {
    std::size_t excess = 0;
    for (const Neighbour& neighbour : neighbours_of(map, row, k)) {
        const float own = scores[neighbour.row];
        const std::size_t rank = 1 + std::ranges::count_if(scores, [own](float score) { return score < own; });
        excess += rank > k ? rank - k : 0;
    }
    return excess;
}

} // namespace

Trustworthiness trustworthiness(const Matrix& embeddings, const Map& map, const Progress& progress,
                                std::size_t most_rows) {
    const std::size_t n = embeddings.rows;
    if (map.size() != n) {
        throw InputError("cannot score a map of {} points against {} rows", map.size(), n);
    }
    if (n < 3) {
        return {.value = undefined};
    }
    const std::size_t k = std::min<std::size_t>(10, (n - 1) / 2);
    const Matrix points = standardised(directions_of(embeddings));
    const std::vector<const float*> rows = row_pointers(points);
    const PackedRows<float> packed(rows, points.columns);
    Matrix places(n, 2);
    std::vector<float> squared_norms(n);
    for (std::size_t row = 0; row < n; ++row) {
        places.row(row)[0] = map[row].x;
        places.row(row)[1] = map[row].y;
        squared_norms[row] = std::inner_product(rows[row], rows[row] + points.columns, rows[row], 0.0);
    }
    std::vector<std::size_t> scored = Random(0).permutation(n);
    scored.resize(std::min(n, most_rows));

    std::atomic<std::size_t> excess = 0;
    parallel_ranges(scored.size(), PackedRows<float>::block, [&](std::size_t first, std::size_t last) {
        throw_if_cancelled(progress.stop);
        std::vector<const float*> queries(last - first);
        std::transform(&scored[first], &scored[first] + queries.size(), queries.begin(),
                       [&](std::size_t row) { return rows[row]; });
        std::vector<float> products;
        packed.multiply(queries, products);
        for (std::size_t query = first; query < last; ++query) {
            const std::span scores(&products[(query - first) * packed.stride()], n);
            std::ranges::transform(scores, squared_norms, scores.begin(),
                                   [](float product, float norm) { return norm - 2 * product; });
            scores[scored[query]] = std::numeric_limits<float>::infinity();
            excess += rank_excess(places, scored[query], scores, k);
        }
    });
    const double worst = scored.size() * k * (2.0 * n - 3.0 * k - 1) / 2;
    return {.value = 1 - excess / worst, .k = k, .scored_rows = scored.size()};
}

} // namespace eigenscope::analysis
