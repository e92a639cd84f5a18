#pragma once

#include "core/store/workspace.hpp"
#include "core/study/schedule/schedule.hpp"

// What becomes of a stored study's finished runs when a launch under its name no longer asks for them.
namespace eigenscope::study {

struct Succession {
    /// The reported runs that have finished, and that the study no longer lists.
    std::size_t dropped = 0;
    /// Why the runs are dropped; empty if the user's edits explain it. With a cause, the stored study is kept under
    /// `earlier_name`.
    std::string cause;
    std::string earlier_name;

    /// Returns the note for the user, or an empty string if no run is dropped.
    std::string text() const;
};

Succession succession_of(const store::Workspace& workspace, const store::StudyRecord& earlier, const Plan& plan,
                         const Schedule& schedule, const RunLookup& stored);

/// Returns the stored study under a new name, marked as superseded.
store::StudyRecord superseded(store::StudyRecord earlier, const std::string& name);

/// Parses the text that a stored study was launched with.
StudyFile source_of(const store::StudyRecord& study);

/// The study's data files.
std::vector<std::string> data_paths(const StudyFile& study);

} // namespace eigenscope::study
