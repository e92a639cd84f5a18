#pragma once

#include "core/launch/ssh/messages.hpp"
#include "core/store/workspace.hpp"

// The detached process on the host that carries out an order. It does not depend on the connection that started it.
namespace eigenscope::launch::ssh {

/// Returns the queue's name.
std::string start_queue(const store::Workspace& workspace, const StartRequest& order);

/// Fills in every member except `clock`.
HostStatus status_of_queue(const store::Workspace& workspace, const std::string& name, const Progress& progress);

/// Updates the status of runs whose Slurm jobs have ended, unless that was done a moment ago. Returns whether it was
/// due.
bool settle_jobs_if_due(const store::Workspace& workspace, const Progress& progress);

Failure failure_of(const std::exception& error);

} // namespace eigenscope::launch::ssh
