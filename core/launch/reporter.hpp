#pragma once

#include "core/base/progress.hpp"
#include "core/store/workspace.hpp"

#include <set>

// Summaries and progress reports of a list of runs, which all launchers share.
namespace eigenscope::launch {

/// How the runs of a queue ended.
struct Outcome {
    std::size_t finished = 0;
    std::size_t stopped = 0;
    /// The runs that ended in an error or were interrupted.
    std::size_t broken = 0;
};

Outcome outcome_of(const std::vector<store::RunRecord>& runs);
/// Whether any run is queued or running or, with `counting_paused`, paused.
bool any_active(const std::vector<store::RunRecord>& runs, bool counting_paused);
std::vector<store::RunRecord> read_runs(const store::Workspace& workspace, const std::vector<std::string>& ids);

/// Tells the user of each run that ends or pauses, and updates the progress line.
class Reporter {
public:
    explicit Reporter(const Progress& progress) : progress_(progress) {}

    /// `waiting` is the line while no run is running.
    void update(const std::vector<store::RunRecord>& runs, std::string waiting);

private:
    const Progress& progress_;
    std::map<std::string, store::Status> statuses_;
    /// Notes that are given only once.
    std::set<std::string> said_;
    /// The ids of interrupted runs that were reported before their cause was known.
    std::set<std::string> told_without_cause_;
};

} // namespace eigenscope::launch
