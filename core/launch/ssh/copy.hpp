#pragma once

#include "core/base/progress.hpp"
#include "core/store/mirror.hpp"
#include "core/study/file/destination.hpp"

// The laptop's copy of a workspace that it launched on a host.
namespace eigenscope::launch::ssh {

class Link;
struct HostStatus;

/// Returns the folder on the host that has, or will have, the copy's runs. Throws InputError if `copy` holds runs from
/// anywhere else.
std::string host_folder_for(const study::Destination& destination, const std::filesystem::path& copy);

/// Asks the host about a queue, if one is named, and then updates the copy. A failure is thrown, and recorded in the
/// copy.
HostStatus update_copy(const Link& link, const std::filesystem::path& copy, const std::string& queue,
                       const Progress& progress);

/// Updates the copy and returns its mirror record, which holds the error if the update failed.
store::Mirror catch_up(const std::filesystem::path& copy, const Progress& progress);

} // namespace eigenscope::launch::ssh
