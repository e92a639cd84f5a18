#pragma once

#include "core/launch/slurm/ledger.hpp"

// Why Slurm keeps a job pending.
namespace eigenscope::launch::slurm {

/// Whether the job asks for less than its QOS demands of every job, such as a GPU.
bool asks_too_little(const Job& job);

/// Returns the cause and the remedy for a pending job that will never start, or an empty string for any other job.
std::string why_never(const Job& job);

} // namespace eigenscope::launch::slurm
