#pragma once

#include "core/analysis/directprobe/hull_support.hpp"

#include <limits>
#include <span>
#include <stop_token>

// The distance between two convex hulls, which also settles whether they meet. It needs no linear programme.
namespace eigenscope::analysis {

/// The points of a hull, each by where its row starts.
using HullPoints = std::span<const float* const>;

/// When to stop before the distance is known in full.
struct HullGoal {
    /// Once it is known to be at most this.
    double touching = 0;
    /// Once it is known to be more than this.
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
/// far as rounding allows. Its members must be among the points, so it can go on from subsets of them. Afterwards its
/// `difference` is the normal of the slab. Throws Cancelled.
HullGap narrow_gap(HullSupport& support, HullPoints first, HullPoints second, HullGoal goal,
                   const std::stop_token& stop);

} // namespace eigenscope::analysis
