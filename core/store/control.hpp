#pragma once

#include "core/base/progress.hpp"
#include "core/store/workspace.hpp"

#include <string>
#include <vector>

namespace eigenscope::store {

bool can_pause(Status status);
bool can_stop(Status status);
bool can_resume(Status status);

/// Sets the runs to `paused` or `stopped` where their status allows it, and returns the ids of those that were halted.
/// Blocks until a running engine has written its checkpoint.
std::vector<std::string> halt_runs(const Workspace& workspace, const std::vector<std::string>& ids, Status target,
                                   const Progress& progress);

/// Queues the runs whose status allows it, and returns their ids. It starts nothing; `eigenscope resume` does that.
std::vector<std::string> requeue_runs(const Workspace& workspace, const std::vector<std::string>& ids);

/// Removes the runs' folders and their entries in studies. Throws InputError while any run is in progress.
void delete_runs(const Workspace& workspace, const std::vector<std::string>& ids);

} // namespace eigenscope::store
