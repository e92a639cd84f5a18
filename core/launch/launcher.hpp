#pragma once

#include "core/launch/reporter.hpp"
#include "core/study/plan/plan.hpp"

#include <memory>

namespace eigenscope::launch {

/// A place where runs train. With `wait`, a call returns how the runs ended, and throws Cancelled when `progress` is
/// stopped. Without `wait`, the runs go on in the background.
class Launcher {
public:
    virtual ~Launcher() = default;

    /// Called before `run_study`, or instead of it in a dry run. Fetches the weights that the plan needs on this
    /// machine, and passes `tell` a line on the study's cost. Throws InputError if the study would not fit on disk.
    virtual void assess(study::Plan& plan, const std::filesystem::path& workspace, bool dry_run,
                        const std::function<void(std::string_view)>& tell, const Progress& progress) const;
    /// Puts the study into the workspace, runs what is missing and continues what is unfinished.
    virtual std::optional<Outcome> run_study(const study::Plan& plan, const std::filesystem::path& workspace, bool wait,
                                             const Progress& progress) const = 0;
    /// Runs those of the runs that are queued.
    virtual std::optional<Outcome> run_queued(const store::Workspace& workspace, const std::vector<std::string>& ids,
                                              bool wait, const Progress& progress) const = 0;
    /// Pauses, stops or queues those of the runs that allow it, and returns their ids. It starts nothing.
    virtual std::vector<std::string> change_status(const store::Workspace& workspace,
                                                   const std::vector<std::string>& ids, store::Status target,
                                                   const Progress& progress) const;
    /// Called before halted runs are queued again. Throws InputError if they could not then be started.
    virtual void prepare_resume(const store::Workspace& /*workspace*/, const Progress& /*progress*/) const {}
    virtual bool is_remote() const { return false; }
    /// Returns a message on what became of the study when the user stopped waiting, and how to go on.
    virtual std::string interruption_text() const = 0;
};

std::unique_ptr<Launcher> launcher_for(const study::StudyFile& study);

/// Calls Launcher::change_status on the machine that has the workspace's runs.
std::vector<std::string> change_status(const store::Workspace& workspace, const std::vector<std::string>& ids,
                                       store::Status target, const Progress& progress);

/// Some runs, with the launcher that their study last used.
struct Assignment {
    std::unique_ptr<Launcher> launcher;
    std::vector<std::string> ids;
};

std::vector<Assignment> assignments_of(const store::Workspace& workspace, const std::vector<std::string>& ids);

} // namespace eigenscope::launch
