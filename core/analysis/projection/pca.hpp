#pragma once

#include "core/analysis/projection/projection.hpp"

namespace eigenscope::analysis {

struct PrincipalMap {
    Map points;
    /// The share of the variance along x and y; NaN if the rows do not vary.
    std::array<double, 2> explained{};
};

/// The first two principal components, each signed so that its largest coordinate is positive. Throws InputError
/// unless the embeddings are finite.
PrincipalMap principal_map(const Matrix& embeddings, const Progress& progress = {});

} // namespace eigenscope::analysis
