#pragma once

// Where an embedding model puts the pairs that belong together, and those that do not.

#include "core/analysis/tasks/task_kind.hpp"
#include "core/base/matrix.hpp"

#include <vector>

namespace eigenscope::analysis {

struct PairGeometry {
    /// By the names of `pair_measures`.
    NamedScores measures;
    /// The cosines' quantiles, evenly spaced from the least to the greatest.
    std::vector<double> right_cosines;
    std::vector<double> wrong_cosines;
};

const std::vector<QuantityInfo>& pair_measures();

/// `right` and `wrong` are the cosines of the two kinds of pair, and `directions` has a unit vector for each distinct
/// text. A measure that lacks its pairs is left out.
PairGeometry pair_geometry(std::vector<double> right, std::vector<double> wrong, const Matrix& directions);

double cosine_of_directions(std::span<const float> first, std::span<const float> second);

} // namespace eigenscope::analysis
