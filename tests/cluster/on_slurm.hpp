#pragma once

#include "tests/app/command_line.hpp"
#include "tests/cluster/private_slurm.hpp"

namespace eigenscope::test {

/// The real programs, with runs that can be caught in the middle.
class LongRuns : public CommandLine {
protected:
    /// Waits until the only run has logged that many steps.
    void await_step(std::size_t step) const;
    store::RunRecord only_run() const { return run_of("std"); }
    /// Sends the signal to that run's engine. SIGSTOP holds it where it is, however long a test then takes.
    void signal_engine(int signal) const;
    /// Compares each run's losses and scores with those of `parts` run locally, in one go.
    void expect_the_local_results() const;

    StudyParts parts{.training = "epochs = 8\nbatch_size = 4\nlearning_rate = 1e-3"};
};

/// A fixture with a private cluster. Its tests are skipped if Slurm is not installed.
class OnSlurm : public LongRuns {
protected:
    void SetUp() override;
    /// Records how many jobs there were, and how often Slurm restarted them.
    void TearDown() override;

    Arguments submission(const Arguments& options = {}) const;
    /// Runs `eigenscope run --on slurm --no-wait`.
    void submit(Arguments options = {}) const;
    /// Starts `eigenscope run --on slurm` in the background.
    Process attend(const Arguments& options = {}) const;
    /// Returns each run's status, as `eigenscope runs` gives it.
    std::vector<std::string> statuses() const;
    void await_empty_queue() const;
    void open_shut_partition() const;
    /// The id of each array task that there has been.
    std::vector<std::string> tasks() const;
    /// The log of the only run's latest job.
    std::filesystem::path job_log() const;

    std::unique_ptr<PrivateSlurm> slurm;
};

} // namespace eigenscope::test
