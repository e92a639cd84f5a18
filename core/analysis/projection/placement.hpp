#pragma once

#include "core/analysis/projection/projection.hpp"

// Where a further vector lies on the finished map of some embeddings, which stays as it is.
namespace eigenscope::analysis {

/// Exact, for a map of principal components.
Point place_by_projection(const Matrix& embeddings, const Map& map, std::span<const float> vector);

/// For t-SNE, which has no mapping of its own: where the pull of the vector's ten nearest rows balances.
Point place_among_neighbours(const Matrix& embeddings, const Map& map, std::span<const float> vector);

} // namespace eigenscope::analysis
