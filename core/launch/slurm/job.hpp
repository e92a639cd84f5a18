#pragma once

#include "core/base/progress.hpp"
#include "core/store/workspace.hpp"

namespace eigenscope::launch::slurm {

/// What a job does on its compute node: trains the named batch's run at its array index, or continues the study as a
/// follow-up job. It takes over SIGUSR1, Slurm's warning of the time limit, and SIGTERM. Throws if the job should count
/// as failed.
void run_job(const store::Workspace& workspace, const std::string& name, const Progress& progress);

} // namespace eigenscope::launch::slurm
