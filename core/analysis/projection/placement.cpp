#include "core/analysis/projection/placement.hpp"

#include "core/analysis/measures/centres.hpp"
#include "core/analysis/neighbours.hpp"
#include "core/base/matrix_rows.hpp"

#include <algorithm>

namespace eigenscope::analysis {

Point place_by_projection(const Matrix& embeddings, const Map& map, std::span<const float> vector, Distance metric) {
    if (metric == Distance::cosine) {
        Matrix further(1, vector.size());
        std::ranges::copy(vector, further.values.begin());
        Matrix all = directions_of(stacked(embeddings, further));
        const std::vector<float> direction(all.row(embeddings.rows).begin(), all.row(embeddings.rows).end());
        all.values.resize(--all.rows * all.columns);
        return place_by_projection(all, map, direction, Distance::euclidean);
    }
    const Matrix mean = label_centres(embeddings, std::vector(embeddings.rows, 0), 1);
    std::vector<double> products(embeddings.rows);
    for (std::size_t row = 0; row < embeddings.rows; ++row) {
        for (std::size_t column = 0; column < embeddings.columns; ++column) {
            const double centre = mean.values[column];
            products[row] += (embeddings.row(row)[column] - centre) * (vector[column] - centre);
        }
    }
    // With coordinates y = Za, the axis is a = Zᵀy / yᵀy.
    const auto along = [&](float Point::* axis) {
        double sum = 0;
        double squares = 0;
        for (std::size_t row = 0; row < map.size(); ++row) {
            const double coordinate = map[row].*axis;
            sum += products[row] * coordinate;
            squares += coordinate * coordinate;
        }
        return static_cast<float>(squares > 0 ? sum / squares : 0);
    };
    return {along(&Point::x), along(&Point::y)};
}

Point place_among_neighbours(const Matrix& embeddings, const Map& map, std::span<const float> vector, Distance metric) {
    constexpr int iterations = 50;
    const auto nearest = neighbours_of({embeddings, metric}, vector, 10);
    Point place = map.at(nearest.front().row);
    // t-SNE's kernel gives far neighbours little weight, so the point joins one cluster rather than landing between
    // two.
    for (int iteration = 0; iteration < iterations && nearest.front().squared_distance > 0; ++iteration) {
        double x = 0;
        double y = 0;
        double total = 0;
        for (const auto [squared_distance, row] : nearest) {
            const double closeness = nearest.front().squared_distance / squared_distance;
            const double across = map[row].x - place.x;
            const double up = map[row].y - place.y;
            const double weight = closeness * closeness / (1 + across * across + up * up);
            x += weight * map[row].x;
            y += weight * map[row].y;
            total += weight;
        }
        place = {static_cast<float>(x / total), static_cast<float>(y / total)};
    }
    return place;
}

} // namespace eigenscope::analysis
