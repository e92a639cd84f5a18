#pragma once

#include "core/store/events.hpp"
#include "core/store/snapshot.hpp"
#include "core/store/workspace.hpp"

// What a run's events and record say of the snapshots that were written.
namespace eigenscope::snapshot {

store::SnapshotEvent event_of(const store::SplitSnapshot& snapshot, const store::TaskSettings& task,
                              const spec::SplitName& split, int step);

/// Puts into the record the last snapshot's scores and diversity, whether the run failed, and its total training time
/// and tokens. The run's events must be on disk.
void record_outcome(store::RunRecord& record, const store::Workspace& workspace, const store::Snapshot& last);

} // namespace eigenscope::snapshot
