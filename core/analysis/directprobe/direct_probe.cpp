#include "core/analysis/directprobe/direct_probe.hpp"

#include "core/analysis/directprobe/hull.hpp"
#include "core/analysis/directprobe/hull_kernels.hpp"
#include "core/analysis/directprobe/merging.hpp"
#include "core/analysis/neighbours.hpp"
#include "core/analysis/parallel.hpp"
#include "core/base/strings.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace eigenscope::analysis {
namespace {

using Hulls = std::vector<std::vector<const float*>>;

void check_points(const Matrix& points, std::span<const int> labels) {
    if (labels.size() != points.rows) {
        throw InputError("there are {} for {}; DirectProbe needs one for each row", counted(labels.size(), "label"),
                         counted(points.rows, "row"));
    }
    std::set<int> distinct(labels.begin(), labels.end());
    std::erase_if(distinct, [](int label) { return label < 0; });
    if (distinct.size() < 2 || points.columns == 0) {
        throw InputError("DirectProbe needs vectors with at least two different labels, but these have {}",
                         distinct.size());
    }
    require_finite(points);
}

Hulls hulls_of(const LabelledPoints& points, const DirectProbe& clustering) {
    Hulls hulls(clustering.clusters.size());
    std::vector<bool> taken(points.labels.size());
    for (std::size_t row = 0; row < clustering.assignment.size(); ++row) {
        if (const int point = points.point_of_row[row]; point >= 0 && !taken[point]) {
            taken[point] = true;
            hulls[clustering.assignment[row]].push_back(points.points.row(point).data());
        }
    }
    return hulls;
}

/// Calls `work` for each index in parallel, and reports progress on the calling thread.
void for_each_reporting(std::size_t count, std::string_view activity, const Progress& progress,
                        const std::function<void(std::size_t)>& work) {
    const auto batch = std::max<std::size_t>(16, count / 100);
    for (std::size_t start = 0; start < count; start += batch) {
        progress.advance(activity, start, count);
        parallel_ranges(std::min(batch, count - start), 1,
                        [&](std::size_t index, std::size_t) { work(start + index); });
    }
}

/// Returns 0 if the hulls meet. If the distance exceeds `enough`, it may stop early with any value above `enough`.
double hull_distance(HullPoints first, HullPoints second, std::size_t dimensions, double enough,
                     const std::stop_token& stop) {
    HullSupport support(first.front(), second.front(), dimensions);
    const double distance = narrow_gap(support, first, second, {hull_tolerance, enough}, stop).upper;
    return distance <= hull_tolerance ? 0 : distance;
}

void measure_distances(const LabelledPoints& points, DirectProbe& clustering, const Progress& progress) {
    for (int a = 0; a < std::ssize(clustering.clusters); ++a) {
        for (int b = a + 1; b < std::ssize(clustering.clusters); ++b) {
            if (clustering.clusters[a].label != clustering.clusters[b].label) {
                clustering.distances.push_back({a, b, 0});
            }
        }
        if (clustering.distances.size() > most_hull_distances) {
            clustering.distances = {};
            clustering.notes.push_back(
                fmt::format("The distances are left out, as more than {} pairs of clusters differ in "
                            "label. Use fewer rows to get them.",
                            most_hull_distances));
            return;
        }
    }
    const auto hulls = hulls_of(points, clustering);
    for_each_reporting(clustering.distances.size(), "Measuring distances", progress, [&](std::size_t index) {
        auto& pair = clustering.distances[index];
        pair.distance = points.frame.unit() * hull_distance(hulls[pair.a], hulls[pair.b], points.points.columns,
                                                            HullGoal().apart, progress.stop);
    });
}

void add_probe_notes(const LabelledPoints& points, DirectProbe& clustering) {
    const auto distinct = points.labels.size();
    const auto dimensions = points.points.columns;
    if (distinct <= dimensions + 1) {
        clustering.notes.push_back(
            fmt::format("{} in {} are separable under any labelling, unless they are degenerate, so the number of "
                        "clusters says nothing about the labels. Use well over {} rows.",
                        counted(distinct, "distinct point"), counted(dimensions, "dimension"), 2 * (dimensions + 1)));
    } else if (distinct <= 2 * (dimensions + 1)) {
        clustering.notes.push_back(
            fmt::format("{} in {} are separable under at least half of all two-class labellings, so a low number of "
                        "clusters says little. Use well over {} rows.",
                        counted(distinct, "distinct point"), counted(dimensions, "dimension"), 2 * (dimensions + 1)));
    }
    if (const auto unlabelled = std::ranges::count(clustering.assignment, -1); unlabelled > 0) {
        clustering.notes.push_back(fmt::format("Left out for lack of a label: {}.", counted(unlabelled, "row")));
    }
    if (!clustering.conflicts.empty()) {
        clustering.notes.push_back(fmt::format("Identical points have different labels in {}, first in rows {} and {} "
                                               "(from 0). They cannot be separated, so each is its own cluster.",
                                               counted(clustering.conflicts.size(), "place"),
                                               clustering.conflicts[0][0], clustering.conflicts[0][1]));
    }
}

} // namespace

DirectProbe direct_probe(const Matrix& points, std::span<const int> labels, const Progress& progress) {
    check_points(points, labels);
    const LabelledPoints distinct(points, labels);
    const auto cluster_of_point = merge_clusters(distinct, progress);

    DirectProbe clustering{.assignment = std::vector<int>(points.rows, -1),
                           .tolerance = hull_tolerance * distinct.frame.unit()};
    std::map<int, int> numbers;
    std::map<int, std::vector<std::size_t>> conflicts;
    for (std::size_t row = 0; row < points.rows; ++row) {
        const int point = distinct.point_of_row[row];
        if (point < 0) {
            continue;
        }
        const auto [number, is_new] = numbers.emplace(cluster_of_point[point], numbers.size());
        if (is_new) {
            clustering.clusters.push_back({labels[row], 0});
        }
        clustering.assignment[row] = number->second;
        ++clustering.clusters[number->second].size;
        if (distinct.conflict[point] >= 0) {
            conflicts[distinct.conflict[point]].push_back(row);
        }
    }
    for (auto& [group, rows] : conflicts) {
        clustering.conflicts.push_back(std::move(rows));
    }
    std::ranges::sort(clustering.conflicts);
    add_probe_notes(distinct, clustering);
    measure_distances(distinct, clustering, progress);
    return clustering;
}

std::vector<NearestHull> nearest_hulls(const Matrix& points, const DirectProbe& clustering, const Matrix& queries,
                                       const Progress& progress) {
    if (queries.columns != points.columns) {
        throw InputError("the rows to predict have {}, but the clustered rows have {}",
                         counted(queries.columns, "dimension"), points.columns);
    }
    require_finite(queries);
    const LabelledPoints distinct(points, clustering.assignment);
    const auto hulls = hulls_of(distinct, clustering);
    std::vector<NearestHull> nearest(queries.rows);
    for_each_reporting(queries.rows, "Finding the nearest hulls", progress, [&](std::size_t row) {
        std::vector<float> query(queries.columns);
        distinct.frame.place(queries.row(row), query);
        const std::array<const float*, 1> single = {query.data()};
        // Trying the hulls near the query first lets the solver give up early on the others.
        std::vector<std::pair<float, int>> order;
        order.reserve(hulls.size());
        for (int cluster = 0; cluster < std::ssize(hulls); ++cluster) {
            order.emplace_back(distance_between(query, hulls[cluster].front()), cluster);
        }
        std::ranges::sort(order);
        NearestHull best{-1, HullGoal().apart};
        for (const auto& [unused, cluster] : order) {
            const double distance = hull_distance(single, hulls[cluster], query.size(), best.distance, progress.stop);
            if (distance < best.distance || (distance == best.distance && cluster < best.cluster)) {
                best = {cluster, distance};
            }
        }
        nearest[row] = {best.cluster, best.distance * distinct.frame.unit()};
    });
    return nearest;
}

} // namespace eigenscope::analysis
