#pragma once

#include "core/base/progress.hpp"
#include "core/launch/slurm/client.hpp"
#include "core/store/batch.hpp"

namespace eigenscope::launch::slurm {

/// A job that is in Slurm's queue or running.
struct Job {
    std::string batch;
    std::string study;
    /// The id of the array, or of the follow-up job.
    std::string array;
    std::size_t index = 0;
    /// Slurm's state; empty if the job has ended while its run is still locked.
    std::string state;
    std::string reason;
    std::string partition;

    std::string task() const { return array + '_' + std::to_string(index); }
};

/// Which of a workspace's runs have a job, at one moment. While it exists, no other process submits or cancels any.
class Ledger {
public:
    /// Waits for the lock, asks Slurm, and gives the runs of jobs that have ended their true status. Jobs of other
    /// clusters are left alone.
    Ledger(store::Workspace workspace, Cluster cluster, const Progress& progress);

    const Cluster& cluster() const { return cluster_; }
    /// Keyed by run id.
    const std::map<std::string, Job>& jobs() const { return jobs_; }
    const std::vector<Job>& follow_ups() const { return follow_ups_; }
    /// Returns the jobs that this study submitted.
    std::vector<Job> jobs_of(const std::string& study) const;

    /// Names the batch and submits it with these arguments of sbatch. Returns Slurm's id.
    std::string submit(store::Batch batch, std::vector<std::string> arguments);
    /// Cancels these runs' jobs, and leaves their status as it is. Returns how many there were.
    std::size_t cancel(const std::vector<std::string>& runs);
    std::size_t cancel_follow_ups(const std::string& study);

private:
    void settle_array(store::Batch batch, const std::vector<Listing>& listings);
    /// Returns false if the run is locked, so that it must be tried again.
    bool settle_run(const store::Batch& batch, std::size_t index, const Listing* listing);
    void settle_follow_up(const store::Batch& batch, const std::vector<Listing>& listings, const Progress& progress);
    void keep(const store::Batch& batch) const;

    store::Workspace workspace_;
    store::SlurmFolder folder_;
    Cluster cluster_;
    store::FileLock lock_;
    std::map<std::string, Job> jobs_;
    std::vector<Job> follow_ups_;
};

/// Changes a run that is queued or interrupted, and no other. Returns false if the run may be such a run, but is
/// locked.
bool amend_waiting_run(const store::Workspace& workspace, const std::string& id,
                       const std::function<void(store::RunRecord&)>& amend);

/// Gives a queued run this status and cause.
void abandon_run(const store::Workspace& workspace, const std::string& id, store::Status status,
                 const std::string& cause);

} // namespace eigenscope::launch::slurm
