#pragma once

#include <filesystem>
#include <stop_token>
#include <string>

// What `eigenscope remote` does on the host.
namespace eigenscope::launch::ssh {

/// Returns one line of JSON, which holds either the response or the failure.
std::string answer_request(const std::string& request);

/// Carries out the order in a queue's folder, and leaves any failure there.
void work_as_queue(const std::filesystem::path& folder, const std::stop_token& stop);

} // namespace eigenscope::launch::ssh
