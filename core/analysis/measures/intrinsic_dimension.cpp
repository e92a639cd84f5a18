#include "core/analysis/measures/intrinsic_dimension.hpp"

#include "core/analysis/measures/measures.hpp"
#include "core/analysis/neighbours.hpp"
#include "core/analysis/undefined.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::analysis {
namespace {

Matrix distinct_rows(const Matrix& matrix) {
    std::vector<const float*> rows = row_pointers(matrix);
    const auto values = [&](const float* row) { return std::span(row, matrix.columns); };
    std::ranges::sort(rows, std::ranges::lexicographical_compare, values);
    rows.erase(std::ranges::unique(rows, std::ranges::equal, values).begin(), rows.end());
    Matrix distinct(rows.size(), matrix.columns);
    for (std::size_t row = 0; row < rows.size(); ++row) {
        std::ranges::copy(values(rows[row]), distinct.row(row).begin());
    }
    return distinct;
}

} // namespace

double intrinsic_dimension(const Matrix& embeddings, const Progress& progress) {
    require_finite(embeddings);
    const Matrix points = distinct_rows(embeddings);
    if (points.rows < 10) {
        return undefined;
    }
    const Neighbours neighbours = nearest_neighbours({points, Distance::euclidean}, 2, progress);
    std::vector<double> log_ratios;
    for (std::size_t row = 0; row < points.rows; ++row) {
        const double nearest = neighbours.of(row)[0].squared_distance;
        // Rows that differ only by rounding are duplicates too.
        if (nearest > 0) {
            log_ratios.push_back(std::log(neighbours.of(row)[1].squared_distance / nearest) / 2);
        }
    }
    std::ranges::sort(log_ratios);
    double products = 0;
    double squares = 0;
    for (std::size_t index = 0; index < log_ratios.size() * 9 / 10; ++index) {
        products -= log_ratios[index] * std::log(1 - static_cast<double>(index) / log_ratios.size());
        squares += log_ratios[index] * log_ratios[index];
    }
    return products / squares;
}

MeasureGroup declare_intrinsic_dimension() {
    return {Basis::vectors,
            {{"intrinsic_dimension", "Intrinsic dimension", Better::neither,
              "The dimension of the manifold that the vectors lie on, estimated by TwoNN from the distances to each "
              "vector's two nearest neighbours. The estimate is local, and is lowered by near-duplicate texts and by "
              "having few examples."}},
            [](const MeasureInput& input) { return std::vector{intrinsic_dimension(*input.vectors, input.progress)}; }};
}

} // namespace eigenscope::analysis
