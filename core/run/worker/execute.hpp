#pragma once

#include "core/run/worker/worker_cache.hpp"
#include "core/spec/worker_messages.hpp"
#include "core/store/run_state.hpp"

#include <filesystem>
#include <stop_token>

namespace eigenscope::run {

struct Ending {
    /// Empty if the run was not queued, or if another engine holds it.
    std::optional<store::Status> status;
    spec::Refusal refusal = spec::Refusal::none;
    /// See spec::WorkerReport::busy_share.
    double busy_share = 1;
};

/// Executes a queued run, and records how it ended in its run.json: finished, error, paused or stopped on request, or
/// interrupted by `stop`. With `may_put_back` the run is queued again if its device is busy or out of memory.
Ending execute(const std::filesystem::path& run_folder, WorkerCache& worker_cache, const std::stop_token& stop,
               bool may_put_back = false);

} // namespace eigenscope::run
