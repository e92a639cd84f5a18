#pragma once

#include "core/launch/slurm/ledger.hpp"

// Why Slurm keeps a job pending.
namespace eigenscope::launch::slurm {

/// Whether the job asks for less than its QOS demands of each, such as a GPU.
bool asks_too_little(const Job& job);

/// For a pending job that no waiting will start: what is wrong, and what to do. Empty for any other.
std::string why_never(const Job& job);

} // namespace eigenscope::launch::slurm
