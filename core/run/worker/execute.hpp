#pragma once

#include "core/run/worker/resident.hpp"
#include "core/spec/worker_messages.hpp"
#include "core/store/run_state.hpp"

#include <filesystem>
#include <stop_token>

namespace eigenscope::run {

struct Ending {
    /// Nothing if the run was not queued, or another engine has it.
    std::optional<store::Status> status;
    spec::Refusal refusal = spec::Refusal::none;
    /// As in spec::WorkerReport.
    double busy_share = 1;
};

/// Takes a queued run as far as it can go, and records how it ended in its run.json: finished, error, paused or
/// stopped on request, or interrupted by `stop`. With `may_put_back` it is queued again if its device refuses it.
Ending execute(const std::filesystem::path& run_folder, Resident& resident, const std::stop_token& stop,
               bool may_put_back = false);

} // namespace eigenscope::run
