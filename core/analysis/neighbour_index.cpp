#include "core/analysis/neighbour_index.hpp"

#include "core/analysis/distances.hpp"
#include "core/analysis/quantised_rows.hpp"
#include "core/analysis/shortlist.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace eigenscope::analysis {

namespace {

using Rows = std::vector<std::uint32_t>;

constexpr std::size_t visited_cells = 24;
/// The queries that are searched together. Their vectors stay in the cache.
constexpr std::size_t query_block = 192;

/// The rows nearest to each centre. A centre without any is left out.
std::vector<Rows> assign_to_centres(const Space& space, const Rows& rows, const Matrix& centres,
                                    const Progress& progress) {
    const DistancesTo all_centres(centres);
    Rows nearest(rows.size());
    parallel_ranges(rows.size(), query_block, [&](std::size_t first, std::size_t last) {
        throw_if_cancelled(progress.stop);
        all_centres.compare(space.read(std::span(rows).subspan(first, last - first)),
                            [&](std::size_t query, auto scores) {
                                nearest[first + query] = std::ranges::min_element(scores) - scores.begin();
                            });
    });
    std::vector<Rows> members(centres.rows);
    for (std::size_t place = 0; place < rows.size(); ++place) {
        members[nearest[place]].push_back(rows[place]);
    }
    std::erase_if(members, [](const Rows& own) { return own.empty(); });
    return members;
}

void average_rows(const Matrix& rows, std::span<float> mean) {
    const float weight = 1.F / static_cast<float>(rows.rows);
    for (std::size_t row = 0; row < rows.rows; ++row) {
        const float* values = rows.row(row).data();
#pragma omp simd
        for (std::size_t column = 0; column < mean.size(); ++column) {
            mean[column] += weight * values[column];
        }
    }
}

std::vector<Rows> kmeans_cells(const Space& space, const Progress& progress) {
    constexpr int rounds = 3;
    constexpr std::size_t sampled_per_cell = 40;
    const auto rows = static_cast<double>(space.rows());
    const auto count = static_cast<std::size_t>(std::ceil(std::min(rows / 256, 1.3 * std::sqrt(rows))));
    const Rows sample = sampled_rows(space.rows(), sampled_per_cell * count);
    Matrix centres = space.read(sampled_rows(space.rows(), count));
    for (int round = 0; round < rounds; ++round) {
        const std::vector<Rows> members = assign_to_centres(space, sample, centres, progress);
        centres = Matrix(members.size(), space.columns());
        for (std::size_t cell = 0; cell < members.size(); ++cell) {
            average_rows(space.read(members[cell]), centres.row(cell));
        }
    }
    // Repeated rows can fill one cell, whose search would take quadratic time.
    const std::size_t largest = 4 * space.rows() / count;
    std::vector<Rows> cells;
    for (const Rows& members : assign_to_centres(space, first_rows(space.rows()), centres, progress)) {
        for (std::size_t first = 0; first < members.size(); first += largest) {
            const auto part = std::span(members).subspan(first, std::min(largest, members.size() - first));
            cells.emplace_back(part.begin(), part.end());
        }
    }
    return cells;
}

class CellIndex {
public:
    CellIndex(const Space& space, std::vector<Rows> members)
        : space_(space), members_(std::move(members)), centres_(members_.size(), space.columns()),
          cells_(members_.size()) {
        parallel_ranges(cells_.size(), 1, [&](std::size_t cell, std::size_t /*last*/) {
            const Matrix vectors = space.read(members_[cell]);
            average_rows(vectors, centres_.row(cell));
            QuantisedRows rows(space.columns());
            for (std::size_t row = 0; row < vectors.rows; ++row) {
                rows.add(vectors.row(row), centres_.row(cell));
            }
            cells_[cell] = QuantisedCell(rows);
        });
        to_centres_.emplace(centres_);
    }

    Rows rows_by_cell() const {
        Rows rows;
        for (const Rows& own : members_) {
            rows.insert(rows.end(), own.begin(), own.end());
        }
        return rows;
    }

    /// Threads may call this at once for different queries.
    void answer(std::span<const std::uint32_t> queries, Neighbours& result) const {
        const Matrix vectors = space_.read(queries);
        const std::vector<Rows> visitors = visitors_of_cells(vectors, result.k);
        // The most visited cells lie nearest to these queries. Taking them first leaves the others few improvements.
        Rows order = first_rows(cells_.size());
        std::erase_if(order, [&](std::size_t cell) { return visitors[cell].empty(); });
        std::ranges::stable_sort(order, std::greater(), [&](std::size_t cell) { return visitors[cell].size(); });
        std::vector nearest(queries.size(), Shortlist(result.k));
        QuantisedRows offsets(space_.columns());
        std::vector<float> distances;
        for (const std::uint32_t cell : order) {
            offsets.clear();
            for (const std::uint32_t query : visitors[cell]) {
                offsets.add(vectors.row(query), centres_.row(cell));
            }
            cells_[cell].compare(offsets, distances);
            for (std::size_t place = 0; const std::uint32_t query : visitors[cell]) {
                nearest[query].offer(members_[cell], &distances[place++ * cells_[cell].stride()], queries[query]);
            }
        }
        for (std::size_t query = 0; query < queries.size(); ++query) {
            nearest[query].write_to(result.of(queries[query]));
        }
    }

private:
    std::vector<Rows> visitors_of_cells(const Matrix& queries, std::size_t k) const {
        std::vector<Rows> visitors(cells_.size());
        const Rows all_cells = first_rows(cells_.size());
        to_centres_->compare(queries, [&](std::size_t query, std::span<float> scores) {
            std::vector<Neighbour> near;
            // Small cells may hold fewer than k other rows between them.
            for (std::size_t count = visited_cells, candidates = 0; candidates <= k; count *= 2) {
                near.resize(std::min(count, cells_.size()));
                Shortlist shortlist(near.size());
                shortlist.offer(all_cells, scores.data(), cells_.size());
                shortlist.write_to(near);
                candidates = 0;
                std::ranges::for_each(near, [&](const Neighbour& cell) { candidates += members_[cell.row].size(); });
            }
            std::ranges::for_each(near, [&](const Neighbour& cell) { visitors[cell.row].push_back(query); });
        });
        return visitors;
    }

    const Space& space_;
    std::vector<Rows> members_;
    Matrix centres_;
    std::optional<DistancesTo> to_centres_;
    std::vector<QuantisedCell> cells_;
};

} // namespace

Neighbours indexed_neighbours(const Space& space, std::size_t k, const Progress& progress) {
    progress.advance("Finding neighbours", 0, space.rows());
    const CellIndex index(space, kmeans_cells(space, progress));
    // Queries from one cell visit mostly the same cells, so keeping them together fills the tiles of the products.
    Neighbours result{k, std::vector<Neighbour>(space.rows() * k), index.rows_by_cell()};
    constexpr std::size_t batch = 128 * query_block;
    for (std::size_t start = 0; start < space.rows(); start += batch) {
        progress.advance("Finding neighbours", start, space.rows());
        parallel_ranges(std::min(batch, space.rows() - start), query_block, [&](std::size_t first, std::size_t last) {
            throw_if_cancelled(progress.stop);
            index.answer(std::span(result.order).subspan(start + first, last - first), result);
        });
    }
    return result;
}

} // namespace eigenscope::analysis
