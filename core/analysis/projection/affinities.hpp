#pragma once

#include "core/analysis/neighbours.hpp"

#include <cstdint>
#include <vector>

namespace eigenscope::analysis {

/// t-SNE's symmetric joint probabilities P, which sum to 1, as compressed sparse rows.
struct Affinities {
    /// Row i's entries are those from starts[i] up to starts[i + 1].
    std::vector<std::size_t> starts;
    std::vector<std::uint32_t> columns;
    std::vector<float> values;
};

/// Gives each row a Gaussian over its neighbours that has this perplexity, or as near to it as ties allow.
Affinities joint_affinities(const Neighbours& neighbours, double perplexity);

} // namespace eigenscope::analysis
