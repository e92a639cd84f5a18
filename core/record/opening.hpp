#pragma once

#include "core/record/known_rows.hpp"

namespace eigenscope::record {

/// A run that is ready to be written to.
struct OpenedRun {
    store::RunRecord record;
    store::FileLock lock;
    /// As in PlacedRows.
    std::vector<std::size_t> handed_position;
    /// The run that a resumed program goes on from: this one, or one that must stay as it is. Empty otherwise.
    std::string resumed;
    std::vector<std::string> studies;
    std::vector<std::string> notes;
};

/// Finds the run that `start` resumes, or gives it an id that no run has. Nothing that was recorded is overwritten.
OpenedRun open_run(const store::Workspace& workspace, const Start& start);

} // namespace eigenscope::record
