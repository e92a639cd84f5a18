#include "core/analysis/neighbours.hpp"

#include "core/analysis/packed_rows.hpp"
#include "core/analysis/parallel.hpp"
#include "core/base/random.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

namespace eigenscope::analysis {
namespace {

using Rows = std::vector<std::uint32_t>;

constexpr std::size_t cell_size = 256;
constexpr std::size_t candidates_per_row = 6000;
constexpr int kmeans_rounds = 3;

float squared_distance(std::span<const float> a, std::span<const float> b) {
    FloatLanes sums{};
    std::size_t column = 0;
    for (; column + float_lanes <= a.size(); column += float_lanes) {
        FloatLanes left;
        FloatLanes right;
        std::memcpy(&left, &a[column], sizeof(left));
        std::memcpy(&right, &b[column], sizeof(right));
        sums += (left - right) * (left - right);
    }
    float sum = sum_of_lanes(sums);
    for (; column < a.size(); ++column) {
        sum += (a[column] - b[column]) * (a[column] - b[column]);
    }
    return sum;
}

std::vector<const float*> pointers_to(const Matrix& points, std::span<const std::uint32_t> rows) {
    std::vector<const float*> pointers(rows.size());
    std::ranges::transform(rows, pointers.begin(), [&](std::size_t row) { return points.row(row).data(); });
    return pointers;
}

Rows first_rows(std::size_t count) {
    Rows rows(count);
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
}

/// Rows that queries are compared with, all at once.
struct Cell {
    Rows rows;
    PackedRows<float> packed;
    std::vector<float> squared_norms;

    Cell(const Matrix& points, Rows members)
        : rows(std::move(members)), packed(pointers_to(points, rows), points.columns) {
        const std::vector<float> origin(points.columns);
        for (const std::uint32_t row : rows) {
            squared_norms.push_back(squared_distance(points.row(row), origin));
        }
    }

    /// Calls `use(query, scores)`. A score is the squared distance to a row, minus the query's own squared norm.
    template <typename Use>
    void compare(const Matrix& points, std::span<const std::uint32_t> queries, const Use& use) const {
        std::vector<float> products;
        for (std::size_t first = 0; first < queries.size(); first += PackedRows<float>::block) {
            const auto block = queries.subspan(first, std::min(PackedRows<float>::block, queries.size() - first));
            packed.multiply(pointers_to(points, block), products);
            for (std::size_t query = 0; query < block.size(); ++query) {
                float* scores = products.data() + query * packed.stride();
#pragma omp simd
                for (std::size_t member = 0; member < rows.size(); ++member) {
                    scores[member] = squared_norms[member] - 2 * scores[member];
                }
                use(block[query], std::span<const float>(scores, rows.size()));
            }
        }
    }
};

std::vector<Rows> assign_to_centres(const Matrix& points, const Matrix& centres) {
    const Cell all_centres(centres, first_rows(centres.rows));
    const Rows queries = first_rows(points.rows);
    Rows nearest(points.rows);
    parallel_ranges(points.rows, 4 * cell_size, [&](std::size_t first, std::size_t last) {
        all_centres.compare(points, std::span(queries).subspan(first, last - first), [&](auto query, auto scores) {
            nearest[query] = std::ranges::min_element(scores) - scores.begin();
        });
    });
    std::vector<Rows> members(centres.rows);
    for (const std::uint32_t row : queries) {
        members[nearest[row]].push_back(row);
    }
    std::erase_if(members, [](const Rows& rows) { return rows.empty(); });
    return members;
}

Matrix centres_of(const Matrix& points, const std::vector<Rows>& members) {
    Matrix centres(members.size(), points.columns);
    for (std::size_t cell = 0; cell < members.size(); ++cell) {
        const float weight = 1.F / members[cell].size();
        for (const std::uint32_t row : members[cell]) {
            std::ranges::transform(points.row(row), centres.row(cell), centres.row(cell).begin(),
                                   [weight](float value, float sum) { return sum + weight * value; });
        }
    }
    return centres;
}

std::vector<Rows> kmeans_cells(const Matrix& points, const Progress& progress) {
    std::vector<Rows> members((points.rows + cell_size - 1) / cell_size);
    const std::vector<std::size_t> order = Random(0).permutation(points.rows);
    for (std::size_t cell = 0; cell < members.size(); ++cell) {
        members[cell].push_back(order[cell]);
    }
    for (int round = 0; round < kmeans_rounds; ++round) {
        throw_if_cancelled(progress.stop);
        members = assign_to_centres(points, centres_of(points, members));
    }
    return members;
}

class Search {
public:
    Search(const Matrix& points, std::size_t k, const std::vector<Rows>& members)
        : points_(points), centres_(centres_of(points, members), first_rows(members.size())),
          budget_(points.rows <= exact_search_limit ? points.rows : std::max(candidates_per_row, k + 1)),
          result_{k, std::vector(points.rows * k, Neighbour{std::numeric_limits<float>::infinity(), 0})} {
        for (const Rows& rows : members) {
            cells_.emplace_back(points, rows);
        }
    }

    /// Threads may call this at once for different queries.
    void answer(std::span<const std::uint32_t> queries) {
        const std::vector<Rows> visitors = visitors_of_cells(queries);
        // The most visited cells lie nearest to these queries. Taking them first leaves the others few improvements.
        Rows order = first_rows(cells_.size());
        std::ranges::stable_sort(order, std::greater(), [&](std::size_t cell) { return visitors[cell].size(); });
        for (const std::uint32_t cell : order) {
            cells_[cell].compare(points_, visitors[cell],
                                 [&](auto query, auto scores) { offer(query, cells_[cell].rows, scores); });
        }
        // Differences keep the precision that products lose between close points.
        vectorised([&] {
            for (const std::uint32_t query : queries) {
                for (Neighbour& neighbour : best_of(query)) {
                    neighbour.squared_distance = squared_distance(points_.row(query), points_.row(neighbour.row));
                }
            }
        });
        for (const std::uint32_t query : queries) {
            std::ranges::sort(best_of(query));
        }
    }

    Neighbours take_result() { return std::move(result_); }

private:
    /// The query's best neighbours so far. During the search they form a heap with the furthest on top.
    std::span<Neighbour> best_of(std::size_t query) { return {&result_.found[query * result_.k], result_.k}; }

    std::vector<Rows> visitors_of_cells(std::span<const std::uint32_t> queries) const {
        std::vector<Rows> visitors(cells_.size());
        Rows order = first_rows(cells_.size());
        centres_.compare(points_, queries, [&](std::uint32_t query, auto scores) {
            std::ranges::sort(order, {}, [&](std::size_t cell) { return scores[cell]; });
            std::size_t candidates = 0;
            for (auto cell = order.begin(); cell != order.end() && candidates < budget_; ++cell) {
                visitors[*cell].push_back(query);
                candidates += cells_[*cell].rows.size();
            }
        });
        return visitors;
    }

    void offer(std::uint32_t query, const Rows& rows, std::span<const float> scores) {
        const std::span<Neighbour> best = best_of(query);
        for (std::size_t member = 0; member < rows.size(); ++member) {
            if (scores[member] < best.front().squared_distance && rows[member] != query) {
                std::ranges::pop_heap(best, {}, &Neighbour::squared_distance);
                best.back() = {scores[member], rows[member]};
                std::ranges::push_heap(best, {}, &Neighbour::squared_distance);
            }
        }
    }

    const Matrix& points_;
    Cell centres_;
    std::size_t budget_;
    std::vector<Cell> cells_;
    Neighbours result_;
};

} // namespace

Neighbours nearest_neighbours(const Matrix& points, std::size_t k, const Progress& progress) {
    const Matrix scaled = standardised(points);
    if (points.rows < 2 || k == 0) {
        return {};
    }
    const std::vector<Rows> members = kmeans_cells(scaled, progress);
    Search search(scaled, std::min(k, points.rows - 1), members);
    // Queries from one cell visit mostly the same cells, so keeping them together fills the blocks of the products.
    Rows queries;
    for (const Rows& rows : members) {
        queries.insert(queries.end(), rows.begin(), rows.end());
    }
    constexpr std::size_t grain = 4 * PackedRows<float>::block;
    constexpr std::size_t batch = 16 * grain;
    for (std::size_t start = 0; start < queries.size(); start += batch) {
        progress.advance("Finding neighbours", start, queries.size());
        parallel_ranges(std::min(batch, queries.size() - start), grain, [&](std::size_t first, std::size_t last) {
            throw_if_cancelled(progress.stop);
            search.answer(std::span(queries).subspan(start + first, last - first));
        });
    }
    return search.take_result();
}

std::vector<Neighbour> neighbours_of(const Matrix& points, std::size_t row, std::size_t k) {
    std::vector<Neighbour> others;
    for (std::uint32_t other = 0; other < points.rows; ++other) {
        if (other != row) {
            others.push_back({squared_distance(points.row(row), points.row(other)), other});
        }
    }
    k = std::min(k, others.size());
    std::ranges::partial_sort(others, others.begin() + k);
    others.resize(k);
    return others;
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

Matrix standardised(const Matrix& points) {
    require_finite(points);
    std::vector<double> mean(points.columns);
    for (std::size_t row = 0; row < points.rows; ++row) {
        std::ranges::transform(mean, points.row(row), mean.begin(), std::plus());
    }
    for (double& sum : mean) {
        sum /= points.rows;
    }
    double largest = 0;
    for (std::size_t row = 0; row < points.rows; ++row) {
        for (std::size_t column = 0; column < points.columns; ++column) {
            largest = std::max(largest, std::abs(points.row(row)[column] - mean[column]));
        }
    }
    const double scale = largest > 0 ? 1 / largest : 0;
    Matrix result(points.rows, points.columns);
    for (std::size_t row = 0; row < points.rows; ++row) {
        std::ranges::transform(points.row(row), mean, result.row(row).begin(),
                               [scale](double value, double centre) { return (value - centre) * scale; });
    }
    return result;
}

std::vector<const float*> row_pointers(const Matrix& points) {
    return pointers_to(points, first_rows(points.rows));
}

} // namespace eigenscope::analysis
