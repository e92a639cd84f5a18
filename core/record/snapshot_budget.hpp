#pragma once

#include "core/record/messages.hpp"

namespace eigenscope::record {

struct SnapshotPlan {
    /// Starts with step 0, and leaves out the last step.
    std::vector<int> steps;
    bool all_rows_at_start = false;
    /// The requests, each with its steps.
    std::vector<TextRequest> retention;
};

/// Plans as many snapshots and checks of retention as fit in a small share of the training's cost. The plan depends
/// on counts and not on timings, so that every seed of a method has the same steps.
SnapshotPlan plan_snapshots(const Start& start, std::size_t probe_rows, std::vector<TextRequest> retention);

} // namespace eigenscope::record
