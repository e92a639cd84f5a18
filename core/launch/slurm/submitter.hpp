#pragma once

#include "core/launch/slurm/ledger.hpp"
#include "core/study/file/study_file.hpp"

namespace eigenscope::launch::slurm {

/// Turns one study's queued runs into job arrays.
class Submitter {
public:
    Submitter(store::Workspace workspace, const study::StudyFile& study, const Progress& progress);

    /// Submits those of the runs that are queued and have no job, as far as `max_submitted` allows, and sees that a
    /// follow-up job waits behind them. Returns how many it submitted. Throws InputError if sbatch refuses an array.
    std::size_t submit(Ledger& ledger, const std::vector<store::RunRecord>& runs);

private:
    std::vector<store::RunRecord> unsubmitted(const Ledger& ledger, const std::vector<store::RunRecord>& runs) const;
    /// Whether runs that need the bias-only run `helper` can be submitted now. If that run has halted, they are halted
    /// too.
    bool may_follow(const Ledger& ledger, const std::string& helper, const std::vector<std::string>& runs) const;
    void submit_array(Ledger& ledger, const std::string& helper, std::vector<std::string> runs);
    void ensure_follow_up(Ledger& ledger, const std::vector<store::RunRecord>& runs);

    store::Workspace workspace_;
    std::string study_;
    study::SlurmSettings settings_;
    const Progress& progress_;
    bool follow_up_refused_ = false;
    /// Whether a QOS has held back a follow-up job that asked for fewer resources than a run's job.
    bool follow_up_held_ = false;
};

} // namespace eigenscope::launch::slurm
