#pragma once

#include "core/analysis/projection/projection.hpp"

#include <cstddef>

namespace eigenscope::analysis {

struct Trustworthiness {
    /// It is 1 if every neighbour on the map is also a neighbour by the embeddings' cosine, and NaN with fewer than
    /// three rows.
    double value = 0;
    /// The number of neighbours, which is 10 unless there are too few rows.
    std::size_t k = 0;
    /// The number of rows whose neighbours were ranked, each against all rows.
    std::size_t scored_rows = 0;
};

/// Scores every row, or `most_rows` drawn at random from a larger set, since the full cost is quadratic.
Trustworthiness trustworthiness(const Matrix& embeddings, const Map& map, const Progress& progress = {},
                                std::size_t most_rows = 2000);

} // namespace eigenscope::analysis
