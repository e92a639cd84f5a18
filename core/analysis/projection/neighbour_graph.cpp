#include "core/analysis/projection/neighbour_graph.hpp"

#include "core/analysis/parallel.hpp"

#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace eigenscope::analysis {

namespace {

/// Sets each weight to exp(−rate × gap), at the rate for which `excess` is 0. That must fall as the rate rises.
template <typename Excess>
void decay_until(std::span<const float> gaps, std::span<float> weights, const Excess& excess) {
    // The logarithm of the rate is sought relative to the largest gap, so that the data's scale does not matter.
    const double spread = gaps.back();
    double low = -20;
    double high = 40;
    double guess = 1.5;
    std::pair<double, double> last{NAN, NAN};
    for (int round = 0; round < 50; ++round) {
        const double rate = spread > 0 ? std::exp(guess) / spread : 0;
        double total = 0;
        double weighted_exponents = 0;
        for (std::size_t index = 0; index < gaps.size(); ++index) {
            const double exponent = rate * gaps[index];
            weights[index] = exponent < 50 ? std::exp(static_cast<float>(-exponent)) : 0;
            total += weights[index];
            weighted_exponents += weights[index] * exponent;
        }
        const double error = excess(total, weighted_exponents);
        if (std::abs(error) < 1e-5 || rate == 0) {
            return;
        }
        (error > 0 ? low : high) = guess;
        // A secant step is taken where it stays within the bounds, and otherwise they are halved.
        const double secant = round == 0 ? guess + error : guess - error * (guess - last.first) / (error - last.second);
        last = {guess, error};
        guess = round < 12 && secant > low && secant < high ? secant : (low + high) / 2;
    }
}

/// Sorts a node's links, and makes one of any two to the same node.
void unite_links(NeighbourGraph& graph, std::size_t node, float (*unite)(float, float)) {
    std::vector<std::pair<std::uint32_t, float>> links(graph.ends[node] - graph.starts[node]);
    for (std::size_t place = graph.starts[node]; auto& link : links) {
        link = {graph.others[place], std::exchange(graph.weights[place], 0)};
        ++place;
    }
    std::ranges::sort(links, {}, &std::pair<std::uint32_t, float>::first);
    std::size_t end = graph.starts[node];
    for (const auto& [other, weight] : links) {
        if (end > graph.starts[node] && graph.others[end - 1] == other) {
            graph.weights[end - 1] = unite(graph.weights[end - 1], weight);
        } else {
            graph.others[end] = other;
            graph.weights[end++] = weight;
        }
    }
    graph.ends[node] = (end + float_lanes - 1) / float_lanes * float_lanes;
}

} // namespace

NeighbourGraph neighbour_graph(Neighbours neighbours, const WeighNeighbours& weigh, float (*unite)(float, float)) {
    // The search's index was freed in many small blocks, which the C library would otherwise keep beside the graph.
    malloc_trim(0);
    const std::size_t nodes = neighbours.order.size();
    const std::size_t k = neighbours.k;
    std::vector<std::uint32_t> node_of(nodes);
    for (std::uint32_t node = 0; node < nodes; ++node) {
        node_of[neighbours.order[node]] = node;
    }
    std::vector<std::size_t> links(nodes, k);
    for (Neighbour& neighbour : neighbours.found) {
        ++links[neighbour.row = node_of[neighbour.row]];
    }
    NeighbourGraph graph{.rows = std::move(neighbours.order)};
    std::size_t size = 0;
    for (const std::size_t count : links) {
        graph.starts.push_back(size);
        graph.ends.push_back(size + k);
        size += (count + float_lanes - 1) / float_lanes * float_lanes;
    }
    graph.others.resize(size);
    graph.weights.resize(size);
    parallel_ranges(k > 0 ? nodes : 0, 512, [&](std::size_t first, std::size_t last) {
        for (std::size_t node = first; node < last; ++node) {
            const auto own = neighbours.of(graph.rows[node]);
            weigh(own, std::span(graph.weights).subspan(graph.starts[node], k));
            std::ranges::transform(own, &graph.others[graph.starts[node]], &Neighbour::row);
        }
    });
    for (std::uint32_t node = 0; node < nodes; ++node) {
        for (std::size_t link = graph.starts[node]; link < graph.starts[node] + k; ++link) {
            const std::size_t back = graph.ends[graph.others[link]]++;
            graph.others[back] = node;
            graph.weights[back] = graph.weights[link];
        }
    }
    parallel_ranges(nodes, 512, [&](std::size_t first, std::size_t last) {
        for (std::size_t node = first; node < last; ++node) {
            unite_links(graph, node, unite);
        }
    });
    return graph;
}

void weigh_by_perplexity(double perplexity, std::span<const Neighbour> neighbours, std::span<float> weights) {
    // Measuring from the nearest keeps the total from underflowing.
    std::vector<float> gaps(neighbours.size());
    std::ranges::transform(neighbours, gaps.begin(),
                           [&](const Neighbour& own) { return own.squared_distance - neighbours[0].squared_distance; });
    double sum = 0;
    decay_until(gaps, weights, [&](double total, double weighted_exponents) {
        sum = total;
        return std::log(total / perplexity) + weighted_exponents / total;
    });
    std::ranges::for_each(weights, [&](float& weight) { weight /= sum; });
}

void weigh_as_fuzzy_set(Distance metric, std::span<const Neighbour> neighbours, std::span<float> weights) {
    // Between unit vectors, the squared distance is twice the cosine distance.
    std::vector<float> gaps(neighbours.size());
    std::ranges::transform(neighbours, gaps.begin(), [&](const Neighbour& own) {
        return metric == Distance::cosine ? own.squared_distance : std::sqrt(own.squared_distance);
    });
    const auto distinct = std::ranges::upper_bound(gaps, 0.F);
    const float nearest = distinct == gaps.end() ? 0 : *distinct;
    std::ranges::for_each(gaps, [&](float& gap) { gap = std::max(gap - nearest, 0.F); });
    const double wanted = std::log2(neighbours.size() + 1);
    decay_until(gaps, weights, [&](double total, double /*weighted_exponents*/) { return std::log(total / wanted); });
    // If repeated rows take up the whole sum, this keeps a link to the others.
    std::ranges::for_each(weights, [](float& weight) { weight = std::max(weight, 1e-3F); });
}

} // namespace eigenscope::analysis
