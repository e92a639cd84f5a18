#pragma once

#include "core/run/resident.hpp"
#include "core/store/run_state.hpp"

#include <filesystem>
#include <stop_token>

namespace eigenscope::run {

/// Takes a queued run as far as it can go, and records how it ended in its run.json: finished, error, paused or
/// stopped on request, or interrupted by `stop`. It is queued again if a shared device had no room for it. Returns
/// that status, or does and returns nothing if the run is not queued, or another engine has it.
std::optional<store::Status> execute(const std::filesystem::path& run_folder, Resident& resident,
                                     const std::stop_token& stop);

} // namespace eigenscope::run
