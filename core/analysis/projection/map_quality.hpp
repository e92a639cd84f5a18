#pragma once

#include "core/analysis/projection/projection.hpp"

#include <cstddef>

namespace eigenscope::analysis {

struct Trustworthiness {
    /// It is 1 if every neighbour on the map is also a neighbour among the embeddings, and NaN with fewer than three
    /// rows.
    double value = 0;
    /// The number of neighbours, which is 10 unless there are too few rows.
    std::size_t k = 0;
    /// The number of rows whose neighbours were ranked, each against all rows.
    std::size_t scored_rows = 0;
};

/// Scores every row of a small set. The full cost is quadratic, so a larger one is scored on 250 rows or more, drawn at
/// random.
Trustworthiness trustworthiness(const Space& embeddings, const Map& map, const Progress& progress = {});

/// The share of each row's 10 nearest neighbours that are the same before and after, among at most 2,000 of the rows.
double neighbours_kept(const Matrix& before, const Matrix& after, Distance metric, const Progress& progress = {});

} // namespace eigenscope::analysis
