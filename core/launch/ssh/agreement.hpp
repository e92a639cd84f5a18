#pragma once

#include "core/study/plan/plan.hpp"

// What the laptop and the host must agree on for a study to mean the same to both.
namespace eigenscope::launch::ssh {

/// The version, with a hash of the workspace's format and the methods' revisions, which change between releases too.
std::string release_text();

std::string rows_hash_of(const study::Plan& plan);

/// Below the host's workspace: the laptop's files, each under its own absolute path.
constexpr std::string_view sent_files_folder = "ssh/files";
/// Below the host's workspace a link to studies/, so that the copy gets those records aside and can adapt them.
constexpr std::string_view records_folder = "ssh/records";
/// Below the host's workspace only.
constexpr std::string_view queues_folder = "ssh/queues";

} // namespace eigenscope::launch::ssh
