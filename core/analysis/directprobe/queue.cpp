#include "core/analysis/directprobe/queue.hpp"

#include "core/analysis/directprobe/hull_kernels.hpp"
#include "core/analysis/parallel.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace eigenscope::analysis {
namespace {

constexpr float no_horizon = std::numeric_limits<float>::infinity();
/// Most points merge before they need many neighbours, whereas a large cluster absorbs one neighbour after another.
constexpr std::size_t first_list_length = 16;
constexpr std::size_t later_list_length = 256;

/// Keeps the `length` nearest entries, nearest last, and returns the distance of the nearest that it dropped.
template <typename Entry>
float keep_nearest(std::vector<Entry>& entries, std::size_t length) {
    float dropped = no_horizon;
    if (entries.size() > length) {
        std::ranges::nth_element(entries, entries.begin() + static_cast<std::ptrdiff_t>(length));
        dropped = entries[length].distance;
        entries.resize(length);
        entries.shrink_to_fit();
    }
    std::ranges::sort(entries, std::greater());
    return dropped;
}

} // namespace

MergeQueue::MergeQueue(const LabelledPoints& points, const Progress& progress)
    : labels_(points.labels), centroids_(points.points), births_(static_cast<int>(points.labels.size())) {
    for (int point = 0; point < births_; ++point) {
        nodes_.push_back({.birth = point, .rows = static_cast<double>(points.copies[point])});
        if (points.conflict[point] < 0) {
            alive_[labels_[point]].push_back(point);
        }
    }
    constexpr std::size_t cached_block = 32;
    constexpr std::size_t between_reports = 512;
    std::size_t done = 0;
    for (const auto& [label, clusters] : alive_) {
        for (std::size_t start = 0; start < clusters.size(); start += between_reports) {
            progress.advance("Finding neighbours", done + start, nodes_.size());
            parallel_ranges(std::min(between_reports, clusters.size() - start), cached_block,
                            [&](std::size_t first, std::size_t last) {
                                list_first_neighbours(clusters, start + first, start + last);
                            });
        }
        done += clusters.size();
        std::ranges::for_each(clusters, [this](int cluster) { enqueue(cluster); });
    }
}

MergeQueue::Entry MergeQueue::entry_for(int owner, int other) const {
    return {distance_between(centroid(owner), centroid(other).data()), other, nodes_[other].birth};
}

void MergeQueue::list_first_neighbours(const std::vector<int>& clusters, std::size_t first, std::size_t last) {
    for (std::size_t older = 0; older < last; ++older) {
        for (std::size_t owner = std::max(first, older + 1); owner < last; ++owner) {
            nodes_[clusters[owner]].nearest.push_back(entry_for(clusters[owner], clusters[older]));
        }
    }
    for (std::size_t owner = first; owner < last; ++owner) {
        auto& node = nodes_[clusters[owner]];
        node.horizon = keep_nearest(node.nearest, first_list_length);
    }
}

void MergeQueue::rescan(int cluster) {
    auto& node = nodes_[cluster];
    node.nearest.clear();
    for (const int other : alive_[labels_[cluster]]) {
        if (nodes_[other].birth < node.birth && !node.refused.contains(other)) {
            node.nearest.push_back(entry_for(cluster, other));
        }
    }
    node.horizon = keep_nearest(node.nearest, later_list_length);
}

void MergeQueue::enqueue(int cluster) {
    const auto& node = nodes_[cluster];
    const float bound = node.nearest.empty() ? node.horizon : std::min(node.horizon, node.nearest.back().distance);
    if (bound < no_horizon) {
        waiting_.push({bound, cluster, node.birth});
    }
}

std::optional<std::pair<int, int>> MergeQueue::next() {
    while (!waiting_.empty()) {
        const auto owner = waiting_.top();
        waiting_.pop();
        if (!current(owner)) {
            continue;
        }
        auto& node = nodes_[owner.cluster];
        if (node.nearest.empty() || node.nearest.back().distance > node.horizon) {
            rescan(owner.cluster);
            enqueue(owner.cluster);
            continue;
        }
        const auto partner = node.nearest.back();
        node.nearest.pop_back();
        enqueue(owner.cluster);
        if (current(partner)) {
            return std::pair(owner.cluster, partner.cluster);
        }
    }
    return std::nullopt;
}

void MergeQueue::refuse(int one, int other) {
    nodes_[one].refused.insert(other);
    nodes_[other].refused.insert(one);
}

std::vector<double> MergeQueue::joint_sum(int one, int other) const {
    std::vector<double> sum(centroids_.columns);
    for (const int cluster : {one, other}) {
        if (const auto& node = nodes_[cluster]; node.sum.empty()) {
            add_scaled(sum, node.rows, centroid(cluster).data());
        } else {
            add_scaled(sum, 1, node.sum.data());
        }
    }
    return sum;
}

std::vector<float> MergeQueue::joint_centroid(int one, int other) const {
    const double rows = nodes_[one].rows + nodes_[other].rows;
    std::vector<float> mean(centroids_.columns);
    std::ranges::transform(joint_sum(one, other), mean.begin(), [rows](double sum) { return sum / rows; });
    return mean;
}

void MergeQueue::merge(int kept, int absorbed) {
    const auto moved = joint_centroid(kept, absorbed);
    const float shift = distance_between(moved, centroid(kept).data());
    auto& node = nodes_[kept];
    node.sum = joint_sum(kept, absorbed);
    node.rows += nodes_[absorbed].rows;
    std::ranges::copy(moved, centroids_.row(kept).begin());
    for (const int other : std::exchange(nodes_[absorbed], {.birth = -1}).refused) {
        nodes_[other].refused.erase(absorbed);
        refuse(kept, other);
    }
    auto& alive = alive_[labels_[kept]];
    std::erase(alive, absorbed);

    // Clusters beyond the old list's horizon are now at most `shift` nearer, so most merges need no full scan.
    std::vector<Entry> nearest;
    for (const auto& entry : node.nearest) {
        if (current(entry) && !node.refused.contains(entry.cluster)) {
            nearest.push_back(entry_for(kept, entry.cluster));
        }
    }
    for (const int other : alive) {
        if (nodes_[other].birth > node.birth && !node.refused.contains(other)) {
            nearest.push_back(entry_for(kept, other));
        }
    }
    node.horizon = std::min(node.horizon - shift, keep_nearest(nearest, later_list_length));
    node.nearest = std::move(nearest);
    node.birth = births_++;
    enqueue(kept);
}

} // namespace eigenscope::analysis
