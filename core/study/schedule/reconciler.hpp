#pragma once

#include "core/store/workspace.hpp"
#include "core/study/schedule/schedule.hpp"

#include <set>

namespace eigenscope::study {

/// Keeps a workspace in step with a plan: writes the runs that the schedule asks for, records choices, and prunes.
class Reconciler {
public:
    /// What becomes of a run that is found paused, stopped, interrupted or in error.
    enum class Halted { queued_again, left_alone };

    /// Copies the rows, and the models' configurations and tokenisers, into the workspace. The plan must outlive this
    /// object.
    Reconciler(const Plan& plan, store::Workspace workspace, Halted halted = Halted::queued_again);

    /// Returns the study's runs as they now stand, in the order to run them. A halted run is queued again only the
    /// first time that it is seen, so that a run that the user then stops stays stopped.
    std::vector<store::RunRecord> update();

private:
    /// Reads again the unfinished runs that have changed. Returns whether the schedule could change with them.
    bool refresh();
    void reschedule();
    const store::RunRecord* look_up(const std::string& id);
    /// Returns whether it changed the run.
    bool reconcile(const store::RunRecord& wanted);
    /// Takes the run's lock and writes it as queued, if it still needs that. Returns false if another process holds the
    /// lock.
    bool write_queued(const store::RunRecord& wanted);
    bool needs_redoing(const store::RunRecord& stored, const store::RunRecord& wanted) const;
    bool needs_queueing(const store::RunRecord& stored, const store::RunRecord& wanted) const;
    void prune(const std::vector<std::string>& ids);

    const Plan& plan_;
    store::Workspace workspace_;
    Halted halted_;
    std::optional<store::StudyRecord> record_;
    Schedule schedule_;
    bool is_first_schedule_ = true;
    bool all_reconciled_ = false;
    std::map<std::string, store::RunRecord> runs_;
    /// The change stamp of each run.json when `refresh` last read it.
    std::map<std::string, std::int64_t> stamps_;
    std::set<std::string> reconciled_;
    /// Runs whose folder this process may not write to, with the status `error`.
    std::map<std::string, store::RunRecord> unwritable_;
    std::map<std::string, std::string> data_hashes_;
};

struct OutstandingWork {
    /// The runs still to do, including placeholders for those that wait for a choice of settings.
    std::vector<store::RunRecord> runs;
    std::size_t finished = 0;
    /// Finished runs that must train again, as they lack a result and their weights were not kept.
    std::size_t retrained = 0;
    /// How many finished runs have each of the phrases of `shortfalls_of`.
    std::map<std::string, std::size_t> shortfalls;
    /// The study's data files that have changed since it was last launched.
    std::vector<std::string> changed_data;
    /// Sentences on what becomes of the finished runs that the study drops, and of weights that it would not keep.
    std::vector<std::string> notes;
};

/// Reads the workspace, if there is one, and changes nothing.
OutstandingWork outstanding_work(const Plan& plan, const std::filesystem::path& workspace);

} // namespace eigenscope::study
