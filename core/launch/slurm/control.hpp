#pragma once

#include "core/base/progress.hpp"
#include "core/store/workspace.hpp"

// What the commands and the window do about a workspace's jobs. If the workspace has no jobs, Slurm is not asked.
namespace eigenscope::launch::slurm {

/// Gives the runs of jobs that have ended their true status, if Slurm can be asked and the workspace written. A failure
/// gives a note, never an error.
void settle_jobs(const store::Workspace& workspace, const Progress& progress);

/// Calls store::halt_runs, and then cancels the jobs of those runs.
std::vector<std::string> halt_runs(const store::Workspace& workspace, const std::vector<std::string>& ids,
                                   store::Status target, const Progress& progress);

/// Groups the runs by the study that last ran them on Slurm. The runs of local studies are under "".
std::map<std::string, std::vector<std::string>> by_submitted_study(const store::Workspace& workspace,
                                                                   const std::vector<std::string>& ids);

/// Whether any of the runs has a job, or the study has a follow-up job. It is also true while Slurm does not answer.
bool has_jobs(const store::Workspace& workspace, const std::string& study, const std::vector<std::string>& ids,
              const Progress& progress);

/// Makes the study a local one. Throws InputError while it has jobs.
void withdraw_study(const store::Workspace& workspace, const std::string& study, const Progress& progress);

} // namespace eigenscope::launch::slurm
