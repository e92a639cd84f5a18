#pragma once

#include "core/base/progress.hpp"
#include "core/store/workspace.hpp"

#include <string>
#include <vector>

namespace eigenscope::store {

bool can_pause(Status status);
bool can_stop(Status status);
bool can_resume(Status status);

/// Brings those of the runs that allow it to `paused` or `stopped`, and returns their ids. Blocks until a running
/// engine has written its checkpoint.
std::vector<std::string> halt_runs(const Workspace& workspace, const std::vector<std::string>& ids, Status target,
                                   const Progress& progress);

/// Marks those of the runs that allow it as queued, and returns their ids. It starts nothing: `eigenscope resume` does.
std::vector<std::string> requeue_runs(const Workspace& workspace, const std::vector<std::string>& ids);

/// Removes the runs' folders and their places in studies. Throws InputError while any run is in progress.
void delete_runs(const Workspace& workspace, const std::vector<std::string>& ids);

} // namespace eigenscope::store
