#pragma once

#include "core/record/known_rows.hpp"

namespace eigenscope::record {

/// A run that is ready to be written to.
struct OpenedRun {
    store::RunRecord record;
    store::FileLock lock;
    /// See PlacedRows::handed_position.
    std::vector<std::size_t> handed_position;
    /// The id of the run that a resumed program continues: this run, or an earlier one that must stay unchanged. Empty
    /// if the program is not resuming.
    std::string resumed;
    /// How the rows of probed tasks are read.
    spec::Pooling probe_pooling = spec::Pooling::cls;
    int probe_length = 0;
    std::vector<std::string> studies;
    std::vector<std::string> notes;
};

/// Finds the run that `start` resumes, or else creates a run with an unused id. Nothing that was recorded is
/// overwritten.
OpenedRun open_run(const store::Workspace& workspace, const Start& start);

} // namespace eigenscope::record
