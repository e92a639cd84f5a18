#pragma once

#include "core/analysis/projection/projection.hpp"

#include <optional>

// Finds points on a map, quickly enough to follow a pointer over a million.
namespace eigenscope::analysis {

/// The point nearest to `place`, if one lies within `reach`.
std::optional<std::size_t> nearest_point(const Map& map, Point place, float reach);

/// The points in the box between two corners, or nothing if there are more than `most`.
std::optional<std::vector<std::size_t>> points_within(const Map& map, Point low, Point high, std::size_t most);

} // namespace eigenscope::analysis
