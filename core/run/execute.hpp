#pragma once

#include <filesystem>
#include <stop_token>

namespace eigenscope::run {

/// Takes a queued run as far as it can go, and records how it ended in its run.json: finished, error, paused or
/// stopped on request, or interrupted by `stop`. Does nothing if the run is not queued, or another engine has it.
void execute(const std::filesystem::path& run_folder, const std::stop_token& stop);

} // namespace eigenscope::run
