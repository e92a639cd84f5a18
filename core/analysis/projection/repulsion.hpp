#pragma once

#include "core/analysis/projection/projection.hpp"

namespace eigenscope::analysis {

/// The repulsive terms of t-SNE's gradient, where q = 1 / (1 + ‖yi − yj‖²) for each pair of points.
struct Repulsion {
    /// Σj q² (yi − yj), for each i.
    Map forces;
    /// Σ q over all ordered pairs of different points.
    double total = 0;
    /// The rows in the tree's order, in which nearby points are adjacent.
    std::vector<std::uint32_t> order;
};

/// Barnes–Hut, in O(n log n). The points of a leaf share one walk of the tree and one list of sources, which turns the
/// sums into plain vector loops. The `order` of an earlier result for much the same points speeds up building the tree.
Repulsion repulsion(const Map& points, std::span<const std::uint32_t> order = {});

} // namespace eigenscope::analysis
