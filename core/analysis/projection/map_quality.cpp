#include "core/analysis/projection/map_quality.hpp"

#include "core/analysis/distances.hpp"
#include "core/analysis/shortlist.hpp"
#include "core/analysis/undefined.hpp"
#include "core/base/error.hpp"
#include "core/base/matrix_rows.hpp"

#include <algorithm>
#include <mutex>

namespace eigenscope::analysis {

namespace {

/// For each of the scored rows, the distances in `embeddings` to its k neighbours on the map, in ascending order.
std::vector<float> distances_to_map_neighbours(const Space& embeddings, const Map& map,
                                               std::span<const std::uint32_t> scored, std::size_t k) {
    const std::vector<std::uint32_t> all = first_rows(map.size());
    std::vector<float> result(scored.size() * k);
    parallel_ranges(scored.size(), 32, [&](std::size_t first, std::size_t last) {
        std::vector<float> on_map(map.size());
        std::vector<Neighbour> near(k);
        Matrix pair(2, embeddings.columns());
        for (std::size_t query = first; query < last; ++query) {
            const Point own = map[scored[query]];
            std::ranges::transform(map, on_map.begin(), [&](Point other) {
                return (other.x - own.x) * (other.x - own.x) + (other.y - own.y) * (other.y - own.y);
            });
            Shortlist nearest(k);
            nearest.offer(all, on_map.data(), scored[query]);
            nearest.write_to(near);
            embeddings.read(scored[query], pair.row(0));
            const auto distances = std::span(result).subspan(query * k, k);
            std::ranges::transform(near, distances.begin(), [&](const Neighbour& other) {
                embeddings.read(other.row, pair.row(1));
                return squared_distance(pair.row(0), pair.row(1));
            });
            std::ranges::sort(distances);
        }
    });
    return result;
}

} // namespace

Trustworthiness trustworthiness(const Space& embeddings, const Map& map, const Progress& progress) {
    const std::size_t n = embeddings.rows();
    if (map.size() != n) {
        throw InputError("cannot score a map of {} points against {} rows", map.size(), n);
    }
    if (n < 3) {
        return {.value = undefined};
    }
    const std::size_t k = std::min<std::size_t>(10, (n - 1) / 2);
    const std::vector<std::uint32_t> scored = sampled_rows(n, std::max<std::size_t>(250, 5'000'000 / n));
    const std::vector<float> limits = distances_to_map_neighbours(embeddings, map, scored, k);
    const Matrix queries = embeddings.read(scored);
    const std::vector<float> origin(queries.columns);
    const std::vector<std::uint32_t> all = first_rows(n);
    // For each of those neighbours, the number of rows that are nearer, the scored row itself among them.
    std::vector<std::size_t> nearer(limits.size());
    std::mutex adding;
    parallel_ranges(n, 512, [&](std::size_t first, std::size_t last) {
        throw_if_cancelled(progress.stop);
        std::vector<std::size_t> counts(limits.size());
        const Matrix others = embeddings.read(std::span(all).subspan(first, last - first));
        DistancesTo(others).compare(queries, [&](std::size_t query, std::span<float> scores) {
            const float norm = squared_distance(queries.row(query), origin);
            const auto own = std::span(limits).subspan(query * k, k);
            // Products are too coarse for rows that are almost as far as a neighbour, such as that neighbour itself.
            const float margin = 1e-5F * (norm + own.back());
            for (std::size_t other = 0; other < scores.size(); ++other) {
                float distance = scores[other] + norm;
                if (distance > own.back() + margin) {
                    continue;
                }
                if (std::ranges::any_of(own, [&](float limit) { return std::abs(limit - distance) <= margin; })) {
                    distance = squared_distance(queries.row(query), others.row(other));
                }
                for (std::size_t place = 0; place < k; ++place) {
                    counts[query * k + place] += distance < own[place] ? 1 : 0;
                }
            }
        });
        const std::scoped_lock lock(adding);
        std::ranges::transform(nearer, counts, nearer.begin(), std::plus());
    });
    double excess = 0;
    for (const std::size_t rank : nearer) {
        excess += rank > k ? static_cast<double>(rank - k) : 0;
    }
    const double worst = scored.size() * k * (2.0 * n - 3.0 * k - 1) / 2;
    return {.value = 1 - excess / worst, .k = k, .scored_rows = scored.size()};
}

double neighbours_kept(const Matrix& before, const Matrix& after, Distance metric, const Progress& progress) {
    const std::vector<std::uint32_t> rows = sampled_rows(before.rows, 2000);
    const Neighbours earlier = nearest_neighbours({rows_at(before, rows), metric}, 10, progress);
    const Neighbours later = nearest_neighbours({rows_at(after, rows), metric}, 10, progress);
    std::size_t kept = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        kept += shared_neighbours(earlier.of(row), later.of(row), earlier.k);
    }
    return earlier.found.empty() ? 0 : static_cast<double>(kept) / static_cast<double>(earlier.found.size());
}

} // namespace eigenscope::analysis
