#pragma once

#include "core/analysis/projection/projection.hpp"

#include <cstddef>

namespace eigenscope::analysis {

struct Trustworthiness {
    /// 1 where every neighbour on the map is one in the embeddings too. NaN with fewer than three rows.
    double value = 0;
    /// 10, or what the number of rows allows.
    std::size_t k = 0;
    /// The rows whose neighbours were ranked, each against all rows.
    std::size_t scored_rows = 0;
};

/// Scores every row, or `most_rows` drawn at random from a larger set, since the full cost is quadratic.
Trustworthiness trustworthiness(const Matrix& embeddings, const Map& map, const Progress& progress = {},
                                std::size_t most_rows = 2000);

} // namespace eigenscope::analysis
