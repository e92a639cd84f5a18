#pragma once

#include "core/analysis/parallel.hpp"
#include "core/analysis/projection/neighbour_graph.hpp"
#include "core/analysis/projection/projection.hpp"

#include <bit>
#include <memory>

// What t-SNE and UMAP share. Both move the nodes of a neighbour graph, step by step, from a starting map.
namespace eigenscope::analysis {

/// Eight points of a map.
struct PointLanes {
    FloatLanes x;
    FloatLanes y;

    PointLanes(const Point* points, const std::uint32_t* nodes) {
        using Pairs [[gnu::vector_size(sizeof(FloatLanes))]] = std::uint64_t;
        const auto whole = [&](std::size_t lane) { return std::bit_cast<std::uint64_t>(points[nodes[lane]]); };
        // Points are loaded whole and then split into x and y, in an order that needs no shuffle across 128 bits.
        const auto low = (FloatLanes)Pairs{whole(0), whole(1), whole(4), whole(5)};
        const auto high = (FloatLanes)Pairs{whole(2), whole(3), whole(6), whole(7)};
        x = __builtin_shufflevector(low, high, 0, 2, 8, 10, 4, 6, 12, 14);
        y = __builtin_shufflevector(low, high, 1, 3, 9, 11, 5, 7, 13, 15);
    }
};

/// The caller advances a layout, and may therefore show it or drop it between iterations. The same input gives the
/// same map on the same kind of processor, however many threads it has.
class Layout {
public:
    virtual ~Layout() = default;

    virtual int iterations() const = 0;
    virtual void advance(int iteration) = 0;
    /// One point for each row.
    Map map() const;

protected:
    Layout(NeighbourGraph neighbours, const Map& start);

    /// Centres the points, scales them to this root mean square radius, and adds jitter so that equal ones can part.
    void shrink_to(double radius, std::uint64_t seed);

    /// Moves each point that lies far from its neighbours beside one of them, since small steps would not take it
    /// across
    /// other clusters.
    void gather_strays();

    NeighbourGraph graph;
    /// One point for each node of the graph.
    Map points;
};

/// If it `refines`, the start is a finished map of much the same neighbours, which the layout should only correct.
using MakeLayout = std::function<std::unique_ptr<Layout>(const Space& space, const Map& start, bool refines)>;

/// Runs a layout to its end, from the input's earlier map or else from the principal components. If all rows are at one
/// point, they stay at the origin. Throws InputError for embeddings that are not finite.
Map settled_map(const ProjectionInput& input, std::string_view activity, const MakeLayout& make);

/// The settings that every layout takes.
std::vector<ProjectionSetting> with_layout_settings(std::vector<ProjectionSetting> own, std::int64_t iterations);
/// Throws InputError if the setting asks for none.
int iterations_in(const spec::Values& settings);
std::uint64_t seed_in(const spec::Values& settings);

} // namespace eigenscope::analysis
