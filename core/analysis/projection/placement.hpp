#pragma once

#include "core/analysis/projection/projection.hpp"

// Places a new vector on a finished map of embeddings, without changing the map.
namespace eigenscope::analysis {

/// Gives the exact position on a map of principal components.
Point place_by_projection(const Matrix& embeddings, const Map& map, std::span<const float> vector, Distance metric);

/// t-SNE and UMAP have no mapping for new points, so this finds where the pulls of the ten nearest rows balance.
Point place_among_neighbours(const Matrix& embeddings, const Map& map, std::span<const float> vector, Distance metric);

} // namespace eigenscope::analysis
