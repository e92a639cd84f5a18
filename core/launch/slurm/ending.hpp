#pragma once

#include "core/store/run_record.hpp"

namespace eigenscope::launch::slurm {

// What a job writes into its log, from which its fate can be told once Slurm has forgotten it.
inline constexpr std::string_view job_began = "The job has begun";
inline constexpr std::string_view job_done = "The job is done";
inline constexpr std::string_view job_requeued = "The job goes back into the queue";

enum class Fate {
    /// It did what it could, and recorded that.
    done,
    cancelled,
    /// Back in Slurm's queue.
    requeued,
    timed_out,
    /// Pre-empted, or its node failed.
    displaced,
    failed,
    /// It began, and its log says no more.
    unknown
};

struct Ending {
    Fate fate = Fate::unknown;
    /// "was cancelled", "failed: …"
    std::string words;
};

/// `state` is Slurm's final one, or empty if there is none to be had.
Ending ending_of(const std::string& state, const std::filesystem::path& log);

/// Gives a run that its job left queued or interrupted the status that follows: `queued` if it should be tried again.
/// `reached` is the step that the job got to.
void apply_ending(store::RunRecord& run, const std::string& job, const Ending& ending, int reached);

} // namespace eigenscope::launch::slurm
