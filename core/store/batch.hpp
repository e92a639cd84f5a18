#pragma once

#include "core/store/workspace.hpp"

namespace eigenscope::store {

/// One call of sbatch: an array of runs, or the follow-up job that continues a study once its arrays have ended. This
/// record is written before that call and found in Slurm's queue by its name, so that no crash can lead to a second
/// submission.
struct Batch {
    /// The job's name, which is unique.
    std::string name;
    std::string cluster;
    /// Slurm's job id, once sbatch has answered.
    std::string job;
    std::string study;
    /// The run ids by array index; empty for a follow-up job. An id is blanked once the end of its job has been
    /// handled.
    std::vector<std::string> runs;
    bool wants_gpu = false;

    bool is_follow_up() const { return runs.empty(); }
};

/// A study that was last run on Slurm. Its follow-up jobs and `resume` read this record.
struct Submission {
    std::string study;
    /// The study file's text, with the command line's settings and absolute paths.
    std::string source;
    /// A hash of the content of the models and the data.
    std::string fingerprint;
};

/// The files under WORKSPACE/slurm. Whoever changes them holds the lock.
class SlurmFolder {
public:
    explicit SlurmFolder(const Workspace& workspace) : path_(workspace.path() / "slurm") {}

    std::filesystem::path lock_path() const { return path_ / "lock"; }
    /// The lock file that a command holds while it waits for the study.
    std::filesystem::path attendance_path(const std::string& study) const;
    std::filesystem::path script_path() const { return path_ / "job.sh"; }
    std::filesystem::path logs_path() const { return path_ / "logs"; }
    std::filesystem::path log_path(const std::string& batch, std::size_t index) const;

    bool has_batches() const;
    std::vector<Batch> read_batches() const;
    std::optional<Batch> read_batch(const std::string& name) const;
    void write_batch(const Batch& batch) const;
    void remove_batch(const std::string& name) const;

    std::optional<Submission> read_submission(const std::string& study) const;
    void write_submission(const Submission& submission) const;
    void remove_submission(const std::string& study) const;

private:
    std::filesystem::path record_path(std::string_view kind, const std::string& name) const;

    std::filesystem::path path_;
};

} // namespace eigenscope::store
