#pragma once

#include <filesystem>
#include <stop_token>

namespace eigenscope::run {

/// Executes the runs whose ids arrive on the socket, one after another, until the socket closes, `stop` is requested,
/// or a run ends in an error.
void work(const std::filesystem::path& workspace, int socket, const std::stop_token& stop);

} // namespace eigenscope::run
