#include "core/analysis/directprobe/merging.hpp"

#include "core/analysis/directprobe/hull_kernels.hpp"
#include "core/analysis/directprobe/queue.hpp"
#include "core/analysis/directprobe/separation.hpp"

#include <algorithm>

namespace eigenscope::analysis {
namespace {

/// Says which pairs of clusters are tested for overlap at every merge. In many dimensions, small hulls almost never
/// meet, so they are tested once, at the end. That suffices because hulls only grow.
struct TestedPairs {
    std::size_t least_each = 1;
    std::size_t least_together = 2;

    bool covers(std::size_t one, std::size_t other) const {
        return std::min(one, other) >= least_each && one + other >= least_together;
    }
};

class Merging {
public:
    Merging(const LabelledPoints& points, TestedPairs tested_pairs, const Progress& progress)
        : points_(points), tested_pairs_(tested_pairs), progress_(progress), queue_(points, progress),
          clusters_(points.labels.size()) {
        for (int point = 0; point < std::ssize(clusters_); ++point) {
            clusters_[point].members = {points.points.row(point).data()};
            if (tested_pairs.least_each == 1) {
                watched_.insert(point);
            }
        }
    }

    void merge_all() {
        std::size_t merges = 0;
        while (const auto pair = queue_.next()) {
            progress_.advance("Merging clusters", merges, clusters_.size());
            auto [kept, absorbed] = *pair;
            if (size_of(kept) < size_of(absorbed)) {
                std::swap(kept, absorbed);
            }
            if (try_merge(kept, absorbed)) {
                queue_.merge(kept, absorbed);
                ++merges;
            } else {
                queue_.refuse(kept, absorbed);
            }
        }
    }

    /// Tests the pairs of clusters that were not tested during the merges.
    bool rest_are_apart() const {
        std::vector<int> alive;
        for (int cluster = 0; cluster < std::ssize(clusters_); ++cluster) {
            if (size_of(cluster) > 0) {
                alive.push_back(cluster);
            }
        }
        for (std::size_t index = 0; index < alive.size(); ++index) {
            progress_.advance("Checking the small clusters", index, alive.size());
            const int one = alive[index];
            const auto untested_and_meets = [&](int other) {
                const bool merged = size_of(one) + size_of(other) > 2;
                return merged && points_.labels[one] != points_.labels[other] &&
                       !tested_pairs_.covers(size_of(one), size_of(other)) && meet(one, other);
            };
            if (std::ranges::any_of(std::span(alive).first(index), untested_and_meets)) {
                return false;
            }
        }
        return true;
    }

    std::vector<int> cluster_of_points() const {
        std::vector<int> numbers(clusters_.size());
        for (int cluster = 0; cluster < std::ssize(clusters_); ++cluster) {
            for (const float* member : clusters_[cluster].members) {
                numbers[(member - points_.points.values.data()) / points_.points.columns] = cluster;
            }
        }
        return numbers;
    }

private:
    struct Cluster {
        /// This is empty once another cluster has absorbed this one.
        std::vector<const float*> members;
        /// No member is further than this from the centroid.
        float radius = 0;
        /// The clusters with which this one shares an entry of `separations_`.
        std::set<int> separated;
    };

    /// Two clusters' numbers. The lower comes first, and is the first set of their Separation.
    using Pair = std::pair<int, int>;

    std::size_t size_of(int cluster) const { return clusters_[cluster].members.size(); }

    bool spheres_apart(std::span<const float> centre, float radius, int other) const {
        constexpr float rounding_allowance = 1.001F;
        return distance_between(centre, queue_.centroid(other).data()) >
               rounding_allowance * (radius + clusters_[other].radius) + 2 * hull_tolerance;
    }

    bool meet(int one, int other) const {
        if (spheres_apart(queue_.centroid(one), clusters_[one].radius, other)) {
            return false;
        }
        Separation separation(queue_.centroid(one), queue_.centroid(other));
        const auto& first = clusters_[one].members;
        const auto& second = clusters_[other].members;
        return !separation.still_holds(first, second) && !separation.renew(first, second, progress_.stop);
    }

    /// The radius of the union of two clusters. It is exact for small clusters, and an upper bound for large ones.
    float joint_radius(int kept, int absorbed, std::span<const float> centre) const {
        constexpr std::size_t most_measured = 128;
        float radius = 0;
        for (const int cluster : {kept, absorbed}) {
            if (size_of(cluster) > most_measured) {
                const float shift = distance_between(centre, queue_.centroid(cluster).data());
                radius = std::max(radius, clusters_[cluster].radius + shift);
                continue;
            }
            for (const float* member : clusters_[cluster].members) {
                radius = std::max(radius, distance_between(centre, member));
            }
        }
        return radius;
    }

    /// Returns proofs that the cluster `grown`, which already holds its new members, is apart from every cluster that
    /// it must be tested against. Returns nothing if it meets one of them.
    std::optional<std::map<Pair, Separation>> separate(int grown, std::span<const float> centre, float radius) const {
        std::map<Pair, Separation> proofs;
        std::vector<Pair> broken;
        for (const int other : watched_) {
            if (points_.labels[other] == points_.labels[grown] ||
                !tested_pairs_.covers(size_of(grown), size_of(other)) || spheres_apart(centre, radius, other)) {
                continue;
            }
            const Pair pair = std::minmax(grown, other);
            const auto known = separations_.find(pair);
            auto proof = known != separations_.end()
                             ? known->second
                             : Separation(queue_.centroid(pair.first), queue_.centroid(pair.second));
            if (!proof.still_holds(clusters_[pair.first].members, clusters_[pair.second].members)) {
                broken.push_back(pair);
            }
            proofs.emplace(pair, std::move(proof));
        }
        for (const auto& pair : broken) {
            if (!proofs.at(pair).renew(clusters_[pair.first].members, clusters_[pair.second].members, progress_.stop)) {
                return std::nullopt;
            }
        }
        return proofs;
    }

    bool try_merge(int kept, int absorbed) {
        const auto centre = queue_.joint_centroid(kept, absorbed);
        const float radius = joint_radius(kept, absorbed, centre);
        auto& members = clusters_[kept].members;
        const auto size_before = members.size();
        members.insert(members.end(), clusters_[absorbed].members.begin(), clusters_[absorbed].members.end());
        if (members.size() >= tested_pairs_.least_each) {
            const auto proofs = separate(kept, centre, radius);
            if (!proofs) {
                members.resize(size_before);
                return false;
            }
            remember(*proofs);
            watched_.insert(kept);
        }
        clusters_[kept].radius = radius;
        for (const int other : std::exchange(clusters_[absorbed], {}).separated) {
            separations_.erase(std::minmax(absorbed, other));
            clusters_[other].separated.erase(absorbed);
        }
        watched_.erase(absorbed);
        return true;
    }

    void remember(const std::map<Pair, Separation>& proofs) {
        constexpr std::size_t fewest_points_worth_it = 32;
        constexpr std::size_t most_remembered_values = 32'000'000;
        for (const auto& [pair, proof] : proofs) {
            const bool has_room = separations_.size() * (points_.points.columns + 32) < most_remembered_values;
            const bool worth_it = size_of(pair.first) + size_of(pair.second) >= fewest_points_worth_it;
            if (worth_it && (has_room || separations_.contains(pair))) {
                separations_.insert_or_assign(pair, proof);
                clusters_[pair.first].separated.insert(pair.second);
                clusters_[pair.second].separated.insert(pair.first);
            }
        }
    }

    const LabelledPoints& points_;
    TestedPairs tested_pairs_;
    const Progress& progress_;
    MergeQueue queue_;
    std::vector<Cluster> clusters_;
    /// The clusters that are large enough to be tested at every merge.
    std::set<int> watched_;
    std::map<Pair, Separation> separations_;
};

/// If the hulls of whole labels are apart, every merge would succeed, and there is one cluster for each label.
bool whole_labels_are_apart(const LabelledPoints& points, const Progress& progress) {
    std::map<int, std::vector<const float*>> by_label;
    for (std::size_t point = 0; point < points.labels.size(); ++point) {
        by_label[points.labels[point]].push_back(points.points.row(point).data());
    }
    std::size_t tested = 0;
    for (auto one = by_label.begin(); one != by_label.end(); ++one) {
        for (auto other = by_label.begin(); other != one; ++other) {
            progress.advance("Separating whole labels", tested++, by_label.size() * (by_label.size() - 1) / 2);
            const auto& first = one->second;
            const auto& second = other->second;
            Separation separation({first.front(), points.points.columns}, {second.front(), points.points.columns});
            if (!separation.renew(first, second, progress.stop)) {
                return false;
            }
        }
    }
    return true;
}

} // namespace

std::vector<int> merge_clusters(const LabelledPoints& points, const Progress& progress) {
    if (std::ranges::max(points.conflict) < 0 && whole_labels_are_apart(points, progress)) {
        return points.labels;
    }
    const auto dimensions = points.points.columns;
    if (const TestedPairs relaxed{dimensions / 32, dimensions / 2}; relaxed.least_each > 1) {
        Merging merging(points, relaxed, progress);
        merging.merge_all();
        if (merging.rest_are_apart()) {
            return merging.cluster_of_points();
        }
    }
    Merging merging(points, {}, progress);
    merging.merge_all();
    return merging.cluster_of_points();
}

} // namespace eigenscope::analysis
