#include "core/analysis/projection/repulsion.hpp"

#include "core/analysis/parallel.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <span>

namespace eigenscope::analysis {
namespace {

constexpr std::size_t leaf_size = 32;
/// A node stands in for its points when its diagonal is at most this share of its distance.
constexpr float opening_ratio = 0.5F;
/// The kernel is nearly flat at short range, so a small node may stand in at any distance.
constexpr float softening = 0.1F;

struct Body {
    Point place;
    std::uint32_t row;
};

/// Nodes are stored depth first: a node's children follow it, and `after` is the next node that is not among its
/// descendants.
struct Node {
    Point low;
    Point high;
    Point centre;
    float squared_diagonal;
    std::uint32_t first;
    std::uint32_t count;
    std::uint32_t after;
};

struct Tree {
    std::vector<Body> bodies;
    std::vector<Node> nodes;
    std::vector<std::uint32_t> leaves;

    void grow(std::uint32_t first, std::uint32_t count) {
        const std::span<Body> own = std::span(bodies).subspan(first, count);
        Node node{.low = own[0].place, .high = own[0].place, .first = first, .count = count};
        double sum_x = 0;
        double sum_y = 0;
        for (const auto& [place, row] : own) {
            node.low = {std::min(node.low.x, place.x), std::min(node.low.y, place.y)};
            node.high = {std::max(node.high.x, place.x), std::max(node.high.y, place.y)};
            sum_x += place.x;
            sum_y += place.y;
        }
        node.centre = {static_cast<float>(sum_x / count), static_cast<float>(sum_y / count)};
        const float width = node.high.x - node.low.x;
        const float height = node.high.y - node.low.y;
        node.squared_diagonal = width * width + height * height;
        const std::size_t index = nodes.size();
        nodes.push_back(node);
        if (count <= leaf_size) {
            leaves.push_back(index);
        } else {
            const float Point::* axis = width > height ? &Point::x : &Point::y;
            const float middle = (node.low.*axis + node.high.*axis) / 2;
            const auto upper = std::ranges::partition(own, [&](const Body& body) { return body.place.*axis < middle; });
            // Points that coincide cannot be split by position, so they are split into equal halves.
            const std::uint32_t lower = upper.empty() || upper.size() == count ? count / 2 : count - upper.size();
            grow(first, lower);
            grow(first + lower, count - lower);
        }
        nodes[index].after = nodes.size();
    }
};

struct Sources {
    std::vector<float> x;
    std::vector<float> y;
    std::vector<float> mass;
    std::size_t count = 0;

    void add(Point place, float weight) {
        if (count == x.size()) {
            x.resize(2 * count + 1024);
            y.resize(x.size());
            mass.resize(x.size());
        }
        x[count] = place.x;
        y[count] = place.y;
        mass[count++] = weight;
    }

    void gather(const Tree& tree, const Node& leaf) {
        count = 0;
        for (std::size_t index = 0; index < tree.nodes.size();) {
            const Node& node = tree.nodes[index];
            const float dx = std::max({leaf.low.x - node.centre.x, node.centre.x - leaf.high.x, 0.F});
            const float dy = std::max({leaf.low.y - node.centre.y, node.centre.y - leaf.high.y, 0.F});
            if (node.squared_diagonal <= opening_ratio * opening_ratio * (softening + dx * dx + dy * dy)) {
                add(node.centre, node.count);
                index = node.after;
                continue;
            }
            if (node.count <= leaf_size) {
                for (const Body& body : std::span(tree.bodies).subspan(node.first, node.count)) {
                    add(body.place, 1);
                }
            }
            ++index;
        }
        // Massless sources fill the last vector.
        while (count % float_lanes != 0) {
            add({}, 0);
        }
    }

    /// Sets the force on a point, and returns its Σ q, which includes the point itself.
    float push(Point place, Point& force) const {
        FloatLanes total{};
        FloatLanes force_x{};
        FloatLanes force_y{};
        for (std::size_t source = 0; source < count; source += float_lanes) {
            FloatLanes dx;
            FloatLanes dy;
            FloatLanes weighted;
            std::memcpy(&dx, &x[source], sizeof(dx));
            std::memcpy(&dy, &y[source], sizeof(dy));
            std::memcpy(&weighted, &mass[source], sizeof(weighted));
            dx = place.x - dx;
            dy = place.y - dy;
            const FloatLanes q = 1 / (1 + dx * dx + dy * dy);
            weighted *= q;
            total += weighted;
            force_x += weighted * q * dx;
            force_y += weighted * q * dy;
        }
        force = {sum_of_lanes(force_x), sum_of_lanes(force_y)};
        return sum_of_lanes(total);
    }
};

} // namespace

Repulsion repulsion(const Map& points, std::span<const std::uint32_t> order) {
    Repulsion result{.forces = Map(points.size())};
    if (points.empty()) {
        return result;
    }
    Tree tree{.bodies = std::vector<Body>(points.size())};
    for (std::uint32_t index = 0; index < points.size(); ++index) {
        const std::uint32_t row = order.empty() ? index : order[index];
        tree.bodies[index] = {points[row], row};
    }
    tree.grow(0, points.size());
    result.order.resize(points.size());
    std::ranges::transform(tree.bodies, result.order.begin(), &Body::row);

    std::vector<double> totals(tree.leaves.size());
    parallel_ranges(tree.leaves.size(), 64, [&](std::size_t first, std::size_t last) {
        Sources sources;
        vectorised([&] {
            for (std::size_t index = first; index < last; ++index) {
                const Node& leaf = tree.nodes[tree.leaves[index]];
                sources.gather(tree, leaf);
                for (const Body& body : std::span(tree.bodies).subspan(leaf.first, leaf.count)) {
                    totals[index] += sources.push(body.place, result.forces[body.row]) - 1.0;
                }
            }
        });
    });
    result.total = std::accumulate(totals.begin(), totals.end(), 0.0);
    return result;
}

} // namespace eigenscope::analysis
