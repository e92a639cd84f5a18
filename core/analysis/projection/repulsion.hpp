#pragma once

#include "core/analysis/projection/projection.hpp"

namespace eigenscope::analysis {

/// The repulsive terms of t-SNE's gradient, where q = 1 / (1 + ‖yi − yj‖²) for each pair of points.
struct Repulsion {
    /// Σj q² (yi − yj), for each i.
    Map forces;
    /// Σ q over all ordered pairs of different points.
    double total = 0;
};

/// Sums over all pairs of a small map. A large one takes linear time, with errors of a few per cent: q is written as a
/// sum of Gaussians, and each of those blurs the points on a grid that suits its width.
Repulsion repulsion(const Map& points);

} // namespace eigenscope::analysis
