#pragma once

#include "core/analysis/projection/projection.hpp"

namespace eigenscope::analysis {

/// With q = 1 / (1 + ‖yi − yj‖²) for each pair of points:
struct Repulsion {
    /// Σj q² (yi − yj), for each i.
    Map forces;
    /// Σ q over all ordered pairs of different points.
    double total = 0;
    /// The rows as the tree holds them, with those that lie close together side by side.
    std::vector<std::uint32_t> order;
};

/// Barnes–Hut, in O(n log n). The points of a leaf share one walk of the tree and one list of sources, which turns the
/// sums into plain vector loops. The `order` of an earlier result for much the same points speeds up building the tree.
Repulsion repulsion(const Map& points, std::span<const std::uint32_t> order = {});

} // namespace eigenscope::analysis
