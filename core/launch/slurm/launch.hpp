#pragma once

#include "core/launch/reporter.hpp"
#include "core/study/plan.hpp"

// A study on Slurm. docs/cluster.md tells how it goes on with nobody logged in.
namespace eigenscope::launch::slurm {

/// Puts the study into the workspace and submits what is missing or unfinished. With `wait` it then follows the study,
/// submitting more as choices are made, until every run has ended. When `progress` is stopped it throws Cancelled, and
/// the jobs go on. The plan must have its weights.
std::optional<Outcome> run_study(const study::Plan& plan, const std::filesystem::path& workspace, bool wait,
                                 const Progress& progress);

/// Submits those of the runs that are queued and have no job, with the settings that the study was last submitted with.
std::optional<Outcome> run_queued(const store::Workspace& workspace, const std::string& study,
                                  const std::vector<std::string>& ids, bool wait, const Progress& progress);

/// The work of a follow-up job: plans the study again, makes the choices that are due and submits what follows.
void carry_on(const store::Workspace& workspace, const std::string& study, const Progress& progress);

} // namespace eigenscope::launch::slurm
