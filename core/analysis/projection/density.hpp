#pragma once

#include "core/analysis/projection/projection.hpp"

// Where the points of a map crowd.
namespace eigenscope::analysis {

/// The points around one peak of the density.
struct Region {
    Point peak;
    /// The width of the Gaussian that smoothed the density, in the map's units. Regions of one width form a level.
    float bandwidth = 0;
    std::vector<std::uint32_t> points;
};

/// The regions at two to four levels of detail, by the map's size. The coarsest level comes first, and within a level
/// the largest region. A peak that hardly rises above the way to a higher one belongs to that one's region.
std::vector<Region> regions_of(const Map& map);

/// Closed lines around the densest parts, which hold about 75%, 50% and 25% of the points.
std::vector<Map> density_contours(const Map& map);

} // namespace eigenscope::analysis
