#pragma once

#include "core/launch/reporter.hpp"
#include "core/study/plan.hpp"

#include <memory>

namespace eigenscope::launch {

/// A place where runs train. With `wait`, a call returns how the runs ended, and throws Cancelled when `progress` is
/// stopped. Without it, they go on by themselves.
class Launcher {
public:
    virtual ~Launcher() = default;

    /// Puts the study into the workspace, runs what is missing and continues what is unfinished. The plan must have
    /// its weights.
    virtual std::optional<Outcome> run_study(const study::Plan& plan, const std::filesystem::path& workspace, bool wait,
                                             const Progress& progress) const = 0;
    /// Runs those of the runs that are queued.
    virtual std::optional<Outcome> run_queued(const store::Workspace& workspace, const std::vector<std::string>& ids,
                                              bool wait, const Progress& progress) const = 0;
    /// Comes before halted runs are queued again. Throws InputError if they could not then be started.
    virtual void prepare_resume(const store::Workspace& /*workspace*/, const Progress& /*progress*/) const {}
    virtual bool is_remote() const { return false; }
    /// What became of the study when the user stopped waiting, and how to go on.
    virtual std::string interruption_text() const = 0;
};

std::unique_ptr<Launcher> launcher_for(const study::StudyFile& study);

/// Some runs, with the launcher that their study last used.
struct Assignment {
    std::unique_ptr<Launcher> launcher;
    std::vector<std::string> ids;
};

std::vector<Assignment> assignments_of(const store::Workspace& workspace, const std::vector<std::string>& ids);

} // namespace eigenscope::launch
