#pragma once

#include "core/analysis/neighbours.hpp"

namespace eigenscope::analysis {

/// Each row's community in the graph of its first k neighbours, by the Louvain method. They are numbered from 0.
std::vector<std::uint32_t> communities_of(const Neighbours& neighbours, std::size_t k);

} // namespace eigenscope::analysis
