#pragma once

#include "core/record/messages.hpp"

namespace eigenscope::record {

struct SnapshotPlan {
    /// Starts with step 0, and leaves out the last step.
    std::vector<int> steps;
    bool all_rows_at_start = false;
};

/// Plans as many snapshots as fit in a small share of the training's cost. The plan depends on counts and not on
/// timings, so that every seed of a method has the same steps.
SnapshotPlan plan_snapshots(const Start& start, std::size_t probe_rows);

} // namespace eigenscope::record
