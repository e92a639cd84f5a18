#include "core/analysis/changes/communities.hpp"

#include "core/base/random.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace eigenscope::analysis {

namespace {

/// For each node, the weights of its links. A link stands in the lists of both its ends.
using Links = std::vector<std::map<std::uint32_t, double>>;

/// Moves single nodes while that raises the modularity, and returns each one's community.
std::vector<std::uint32_t> moved_nodes(const Links& links) {
    constexpr int most_rounds = 20;
    std::vector<double> degrees(links.size());
    double total = 0;
    for (std::size_t node = 0; node < links.size(); ++node) {
        std::ranges::for_each(links[node], [&](const auto& link) { degrees[node] += link.second; });
        total += degrees[node];
    }
    std::vector<std::uint32_t> communities = first_rows(links.size());
    std::vector<double> volumes = degrees;
    const std::vector<std::size_t> order = Random(0).permutation(links.size());
    bool has_moved = true;
    for (int round = 0; round < most_rounds && std::exchange(has_moved, false); ++round) {
        for (const std::size_t node : order) {
            std::uint32_t& own = communities[node];
            volumes[own] -= degrees[node];
            std::map<std::uint32_t, double> towards{{own, 0}};
            for (const auto& [other, weight] : links[node]) {
                towards[communities[other]] += other == node ? 0 : weight;
            }
            const auto gain = [&](std::uint32_t community) {
                return towards.at(community) - degrees[node] * volumes[community] / total;
            };
            for (const auto& [community, weight] : towards) {
                if (gain(community) > gain(own) + 1e-9) {
                    own = community;
                    has_moved = true;
                }
            }
            volumes[own] += degrees[node];
        }
    }
    std::map<std::uint32_t, std::uint32_t> numbers;
    for (std::uint32_t& community : communities) {
        community = numbers.try_emplace(community, numbers.size()).first->second;
    }
    return communities;
}

} // namespace

std::vector<std::uint32_t> communities_of(const Neighbours& neighbours, std::size_t k) {
    std::vector<std::uint32_t> of_rows = first_rows(neighbours.order.size());
    Links links(of_rows.size());
    for (const std::uint32_t row : of_rows) {
        for (const Neighbour& other : neighbours.of(row).first(k)) {
            ++links[row][other.row];
            ++links[other.row][row];
        }
    }
    while (true) {
        const std::vector<std::uint32_t> communities = moved_nodes(links);
        Links joined(std::ranges::max(communities) + 1);
        if (joined.size() == links.size()) {
            return of_rows;
        }
        for (std::size_t node = 0; node < links.size(); ++node) {
            for (const auto& [other, weight] : links[node]) {
                joined[communities[node]][communities[other]] += weight;
            }
        }
        std::ranges::for_each(of_rows, [&](std::uint32_t& own) { own = communities[own]; });
        links = std::move(joined);
    }
}

} // namespace eigenscope::analysis
