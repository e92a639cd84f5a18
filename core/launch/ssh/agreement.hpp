#pragma once

#include "core/study/plan/plan.hpp"

// What the laptop and the host must agree on for a study to mean the same to both.
namespace eigenscope::launch::ssh {

/// The version, with a hash of the workspace's format and the methods' revisions, which change between releases too.
std::string release_text();

std::string rows_hash_of(const study::Plan& plan);

/// The folder in the host's workspace that holds the laptop's files, each under its absolute path.
constexpr std::string_view sent_files_folder = "ssh/files";
/// A link to studies/ in the host's workspace, through which the copy fetches those records separately and can adapt
/// them.
constexpr std::string_view records_folder = "ssh/records";
/// The folder of the queues, which exists only in the host's workspace.
constexpr std::string_view queues_folder = "ssh/queues";

} // namespace eigenscope::launch::ssh
