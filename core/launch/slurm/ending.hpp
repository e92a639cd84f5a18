#pragma once

#include "core/store/run_record.hpp"

namespace eigenscope::launch::slurm {

// The lines that a job writes into its log, which tell how it ended once Slurm has forgotten it.
inline constexpr std::string_view job_began = "The job has begun";
inline constexpr std::string_view job_done = "The job is done";
inline constexpr std::string_view job_requeued = "The job goes back into the queue";

enum class EndReason {
    /// The job ran to its end, and recorded its result.
    done,
    cancelled,
    /// The job is back in Slurm's queue.
    requeued,
    timed_out,
    /// The job was pre-empted, or its node failed.
    displaced,
    failed,
    /// The job began, and its log does not say how it ended.
    unknown
};

struct Ending {
    EndReason reason = EndReason::unknown;
    /// A phrase that follows the job's name, such as "was cancelled" or "failed: …".
    std::string words;
};

/// `state` is the job's final state in Slurm, or empty if Slurm no longer knows it.
Ending ending_of(const std::string& state, const std::filesystem::path& log);

/// Gives a run that its job left queued or interrupted the status that follows: `queued` if it should be tried again.
/// `reached` is the step that the job got to.
void apply_ending(store::RunRecord& run, const std::string& job, const Ending& ending, int reached);

} // namespace eigenscope::launch::slurm
