#pragma once

#include "core/base/matrix.hpp"
#include "core/base/progress.hpp"

#include <span>
#include <string>
#include <vector>

// DirectProbe (Zhou and Srikumar, 2021): merges the nearest clusters of one label for as long as their convex hull
// meets no cluster of another label. docs/reference/quantities.md has the method.
namespace eigenscope::analysis {

struct HullCluster {
    int label;
    std::size_t size;
};

/// The distance between the hulls of two clusters with different labels; a < b.
struct ClusterDistance {
    int a;
    int b;
    double distance;
};

struct DirectProbe {
    /// Clusters are ordered by their first rows.
    std::vector<HullCluster> clusters;
    /// Each row's cluster, or −1 for a row without a label.
    std::vector<int> assignment;
    /// If there would be more than `most_hull_distances`, this is empty and a note says so.
    std::vector<ClusterDistance> distances;
    /// Groups of rows that are one point but have different labels. Their clusters stay single points.
    std::vector<std::vector<std::size_t>> conflicts;
    /// Hulls at most this far apart count as meeting. It is in the units of the points.
    double tolerance = 0;
    /// Cautions for the user, such as that a small number of points is always separable.
    std::vector<std::string> notes;
};

inline constexpr std::size_t most_hull_distances = 250'000;

/// `labels` holds each row's label, counted from 0, or −1 to leave the row out. Throws InputError for fewer than two
/// labels or a value that is not finite, and Cancelled if it is stopped.
DirectProbe direct_probe(const Matrix& points, std::span<const int> labels, const Progress& progress = {});

struct NearestHull {
    int cluster;
    /// The distance is 0 inside the hull.
    double distance;
};

/// For each row of `queries`, the nearest of the hulls that `clustering` found in `points`. Its label is the
/// prediction.
std::vector<NearestHull> nearest_hulls(const Matrix& points, const DirectProbe& clustering, const Matrix& queries,
                                       const Progress& progress = {});

} // namespace eigenscope::analysis
