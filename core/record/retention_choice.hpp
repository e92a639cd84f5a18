#pragma once

#include "core/record/messages.hpp"
#include "core/store/workspace.hpp"

namespace eigenscope::record {

/// What a recorded model must still do.
struct RetentionChoice {
    std::map<std::string, store::RetentionTask> tasks;
    std::map<std::string, store::TransferTask> probes;
    /// How the rows of probed tasks are read.
    spec::Pooling probe_pooling = spec::Pooling::cls;
    int probe_length = 0;
    std::vector<std::string> notes;
};

/// Chooses the general set, and the tasks that the program names or else those of the studies that the run joins.
/// Stores their rows in the workspace. Throws InputError for a task that cannot be read.
RetentionChoice choose_retention(const store::Workspace& workspace, const Start& start, const store::RunRecord& own,
                                 const std::vector<store::RunRecord>& runs,
                                 const std::vector<store::StudyRecord>& studies);

} // namespace eigenscope::record
