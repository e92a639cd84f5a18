#pragma once

#include "core/analysis/directprobe/hull_support.hpp"

#include <limits>
#include <span>
#include <stop_token>

// The distance between two convex hulls, which also settles whether they meet. It needs no linear programme.
namespace eigenscope::analysis {

/// The points of a hull, each as a pointer to the start of its row.
using HullPoints = std::span<const float* const>;

/// The conditions under which the solver stops before it has the exact distance.
struct HullGoal {
    /// Stop once the distance is known to be at most this.
    double touching = 0;
    /// Stop once the distance is known to be more than this.
    double apart = std::numeric_limits<double>::infinity();
};

/// Both bounds are computed in float64 from the points themselves, so they hold whatever the solver's rounding.
struct HullGap {
    /// The width of an empty slab between the sets; negative if none was found.
    double lower;
    /// The distance between a point of each hull.
    double upper;
};

/// Moves `support` towards the hulls' nearest points, until the goal is met or the bounds agree to nine digits, or as
/// far as rounding allows. The support's members must be among the points, so a support found for subsets of them is a
/// valid start. Afterwards its `difference` is the normal of the slab. Throws Cancelled.
HullGap narrow_gap(HullSupport& support, HullPoints first, HullPoints second, HullGoal goal,
                   const std::stop_token& stop);

} // namespace eigenscope::analysis
