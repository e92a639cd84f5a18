#pragma once

#include "core/analysis/neighbours.hpp"

#include <functional>

namespace eigenscope::analysis {

/// Symmetric weights between neighbours, as sparse rows. Its nodes are numbered in the neighbours' `order`, so that
/// linked nodes lie near each other in memory.
struct NeighbourGraph {
    /// The row that each node stands for.
    std::vector<std::uint32_t> rows;
    /// A node's links are those from starts[node] up to ends[node]. Links of weight 0 fill the last vector.
    std::vector<std::size_t> starts;
    std::vector<std::size_t> ends;
    std::vector<std::uint32_t> others;
    std::vector<float> weights;
};

/// Fills `weights` for one row's neighbours. Threads call it at once.
using WeighNeighbours = std::function<void(std::span<const Neighbour> neighbours, std::span<float> weights)>;

/// `unite` makes one weight of the two that mutual neighbours give each other.
NeighbourGraph neighbour_graph(Neighbours neighbours, const WeighNeighbours& weigh, float (*unite)(float, float));

/// t-SNE's weights: a Gaussian that sums to 1 and has this perplexity, or as near to it as ties allow.
void weigh_by_perplexity(double perplexity, std::span<const Neighbour> neighbours, std::span<float> weights);
/// UMAP's weights: 1 for the nearest neighbour, and an exponential decay beyond it. They sum to log₂(k + 1).
void weigh_as_fuzzy_set(Distance metric, std::span<const Neighbour> neighbours, std::span<float> weights);

} // namespace eigenscope::analysis
