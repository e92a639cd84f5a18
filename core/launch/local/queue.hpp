#pragma once

#include "core/launch/local/engine_pool.hpp"
#include "core/launch/reporter.hpp"
#include "core/study/plan.hpp"

namespace eigenscope::launch {

/// Loads each model that has work to do, so that a missing tensor or GPU is bad input rather than a row of errors.
/// Returns the number of GPUs here.
int check_outstanding_work(const study::Plan& plan, const std::filesystem::path& workspace,
                           const std::filesystem::path& engine, const Progress& progress);

/// Puts the study into the workspace, runs what is missing, continues what is unfinished, and returns when every run
/// has ended; a paused run has not. When `progress` is stopped, the engines checkpoint and Cancelled is thrown.
/// The plan must have its weights.
Outcome run_study(const study::Plan& plan, const std::filesystem::path& workspace, const std::filesystem::path& engine,
                  const Progress& progress);

/// Runs those of the runs that are queued, and returns when none is queued or running.
Outcome run_queued(const store::Workspace& workspace, const std::vector<std::string>& ids,
                   const std::filesystem::path& engine, const Progress& progress);

} // namespace eigenscope::launch
