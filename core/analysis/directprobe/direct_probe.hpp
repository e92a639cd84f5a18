#pragma once

#include "core/base/matrix.hpp"
#include "core/base/progress.hpp"

#include <span>
#include <string>
#include <vector>

// DirectProbe (Zhou and Srikumar, 2021): merges the nearest clusters of one label for as long as their convex hull
// meets no cluster of another. docs/directprobe.md has the method.
namespace eigenscope::analysis {

struct HullCluster {
    int label;
    std::size_t size;
};

/// Between the hulls of two clusters with different labels; a < b.
struct ClusterDistance {
    int a;
    int b;
    double distance;
};

struct DirectProbe {
    /// In the order of their first rows.
    std::vector<HullCluster> clusters;
    /// Each row's cluster, or −1 for a row without a label.
    std::vector<int> assignment;
    /// Empty, with a note, beyond `most_hull_distances`.
    std::vector<ClusterDistance> distances;
    /// Groups of rows that are one point but have different labels. Their clusters stay single points.
    std::vector<std::vector<std::size_t>> conflicts;
    /// Hulls that are no further apart than this meet. In the units of the points.
    double tolerance = 0;
    /// What the reader of the result should know, such as that few points are always separable.
    std::vector<std::string> notes;
};

inline constexpr std::size_t most_hull_distances = 250'000;

/// `labels` has one from 0 for each row, or −1 for a row to leave out. Throws InputError for fewer than two labels or
/// a value that is not finite, and Cancelled.
DirectProbe direct_probe(const Matrix& points, std::span<const int> labels, const Progress& progress = {});

struct NearestHull {
    int cluster;
    /// 0 inside the hull.
    double distance;
};

/// For each row of `queries`, the nearest of the hulls that `probe` found in `points`. Its label is the prediction.
std::vector<NearestHull> nearest_hulls(const Matrix& points, const DirectProbe& clustering, const Matrix& queries,
                                       const Progress& progress = {});

} // namespace eigenscope::analysis
