#pragma once

#include "core/analysis/projection.hpp"

namespace eigenscope::analysis {

/// With q = 1 / (1 + ‖yi − yj‖²) for each pair of points:
struct Repulsion {
    /// Σj q² (yi − yj), for each i.
    Map forces;
    /// Σ q over all ordered pairs of different points.
    double total = 0;
};

/// Barnes–Hut, in O(n log n). The points of a leaf share one walk of the tree and one list of sources, which turns the
/// sums into plain vector loops.
Repulsion repulsion(const Map& points);

} // namespace eigenscope::analysis
