#pragma once

#include "core/study/engine_pool.hpp"
#include "core/study/plan.hpp"

namespace eigenscope::study {

/// How the runs of a queue ended.
struct Outcome {
    std::size_t finished = 0;
    std::size_t stopped = 0;
    /// Those that ended in an error or were interrupted.
    std::size_t broken = 0;
};

/// Puts the study into the workspace, runs what is missing, continues what is unfinished, and returns when every run
/// has ended; a paused run has not. When `progress` is stopped, the engines checkpoint and Cancelled is thrown.
/// The plan must have its weights.
Outcome run_study(const Plan& plan, const std::filesystem::path& workspace, const std::filesystem::path& engine,
                  const Progress& progress);

/// Runs those of the runs that are queued, and returns when none is queued or running.
Outcome run_queued(const store::Workspace& workspace, const std::vector<std::string>& ids,
                   const std::filesystem::path& engine, const Progress& progress);

} // namespace eigenscope::study
