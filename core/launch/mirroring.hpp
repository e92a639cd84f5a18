#pragma once

#include "core/base/progress.hpp"
#include "core/store/mirror.hpp"
#include "core/store/workspace.hpp"

namespace eigenscope::launch {

/// Brings `folder` up to date with the workspace at `source` (HOST:PATH or a path) by one pass of rsync, without
/// weights, and marks it as a read-only copy. Throws InputError unless the folder is new, empty or a copy of that
/// source. A pass that fails is recorded in the result and in the copy; only a failure to start a new copy throws.
store::Mirror update_mirror(const std::string& source, const std::filesystem::path& folder,
                            const std::stop_token& stop);

/// Brings those finished runs' weights into a copy. Returns the runs that now have them: a study need not keep all.
std::vector<std::string> fetch_run_weights(const store::Workspace& copy, const std::vector<std::string>& ids,
                                           const Progress& progress);

} // namespace eigenscope::launch
