#pragma once

#include "core/base/matrix.hpp"
#include "core/base/progress.hpp"

#include <array>
#include <vector>

namespace eigenscope::analysis {

struct Point {
    float x = 0;
    float y = 0;

    bool operator==(const Point&) const = default;
};

/// One point for each row of some embeddings.
using Map = std::vector<Point>;

struct PrincipalMap {
    Map points;
    /// The share of the variance along x and y; NaN if the rows do not vary.
    std::array<double, 2> explained{};
};

/// The first two principal components, each signed so that its largest coordinate is positive. Throws InputError
/// unless the embeddings are finite.
PrincipalMap principal_map(const Matrix& embeddings, const Progress& progress = {});

/// `map` centred, then rotated or mirrored to lie closest to `reference`, which has as many points. Distances are kept.
Map aligned(const Map& map, const Map& reference);

} // namespace eigenscope::analysis
