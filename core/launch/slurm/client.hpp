#pragma once

#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

// Wrappers of Slurm's commands. They throw InputError if the command is not on the PATH.
namespace eigenscope::launch::slurm {

/// The controller did not answer, which says nothing about any job.
class Unreachable : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct Cluster {
    std::string name;
    /// The most tasks that one array may have.
    std::size_t array_size = 0;
};

/// A line of squeue.
struct Listing {
    std::string name;
    /// The id of the array, or of a single job.
    std::string job;
    /// The array index. It is empty for a single job, and for the tasks of an array that share one line.
    std::optional<std::size_t> index;
    /// PENDING, RUNNING, CANCELLED, …
    std::string state;
    std::string reason;
    std::string partition;

    bool has_ended() const;
};

bool is_installed();
Cluster describe_cluster(const std::stop_token& stop);
/// The jobs of those names, with the ended ones that Slurm still remembers.
std::vector<Listing> list_jobs(const std::vector<std::string>& names, const std::stop_token& stop);

/// Whether the job's QOS, or its partition's, sets a minimum size for every job. False where Slurm does not tell.
bool demands_minimum(const std::string& job);

/// Returns the variables of this process's environment that a job needs, as "NAME=value". No access token is among
/// them.
std::vector<std::string> job_environment();

/// Returns the job's id, or throws InputError with sbatch's words. sbatch keeps the descriptor `lock` open, so that it
/// stays held until the job is in the queue even if this process is killed.
std::string submit_job(const std::vector<std::string>& arguments, int lock);
/// Each id is in a form that scancel accepts.
void cancel_jobs(const std::vector<std::string>& jobs);
void requeue_job(const std::string& job);

} // namespace eigenscope::launch::slurm
