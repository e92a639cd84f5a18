#pragma once

#include "core/analysis/directprobe/points.hpp"
#include "core/base/progress.hpp"

#include <map>
#include <optional>
#include <queue>
#include <set>

namespace eigenscope::analysis {

/// Offers the untried pairs of clusters with one label, the nearest centroids first, in memory that is linear in the
/// points. A cluster is identified by the index of one of its points. Points in conflict are never offered.
class MergeQueue {
public:
    MergeQueue(const LabelledPoints& points, const Progress& progress);

    /// The caller must answer each pair with `merge` or `refuse`.
    std::optional<std::pair<int, int>> next();
    /// The merged cluster keeps the number `kept`.
    void merge(int kept, int absorbed);
    /// Rules out this merge. Hulls only grow, so it also rules out merging any later clusters that contain the two.
    void refuse(int one, int other);

    std::span<const float> centroid(int cluster) const { return centroids_.row(cluster); }
    /// The centroid that the union would have.
    std::vector<float> joint_centroid(int one, int other) const;

private:
    /// Refers to a cluster as it was when the entry was made. The entry is stale once that cluster merges.
    struct Entry {
        float distance;
        int cluster;
        int birth;

        auto operator<=>(const Entry&) const = default;
    };

    /// Each pair is listed by its younger cluster, so a merge never adds to another's list.
    struct Node {
        /// A stamp that rises with each merge. It is −1 once the cluster is absorbed.
        int birth;
        double rows;
        /// The sum of the cluster's rows, in float64. It is empty for a single point.
        std::vector<double> sum;
        /// The nearest older clusters, nearest last.
        std::vector<Entry> nearest;
        /// No older cluster that is missing from the list is nearer than this.
        float horizon;
        std::set<int> refused;
    };

    bool current(const Entry& entry) const { return nodes_[entry.cluster].birth == entry.birth; }
    Entry entry_for(int owner, int other) const;
    std::vector<double> joint_sum(int one, int other) const;
    void list_first_neighbours(const std::vector<int>& clusters, std::size_t first, std::size_t last);
    void rescan(int cluster);
    void enqueue(int cluster);

    const std::vector<int>& labels_;
    Matrix centroids_;
    std::vector<Node> nodes_;
    /// The clusters of each label that have not been absorbed.
    std::map<int, std::vector<int>> alive_;
    /// One entry for each cluster, whose distance is a lower bound on that of the cluster's next pair.
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> waiting_;
    int births_;
};

} // namespace eigenscope::analysis
