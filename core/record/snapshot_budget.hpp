#pragma once

#include "core/record/messages.hpp"

namespace eigenscope::record {

struct SnapshotPlan {
    /// From 0, and without the last.
    std::vector<int> steps;
    bool all_rows_at_start = false;
};

/// As many snapshots as a small share of the training's work pays for. It rests on counts and not on the clock, so that
/// every seed of a method has the same steps.
SnapshotPlan plan_snapshots(const Start& start, std::size_t probe_rows);

} // namespace eigenscope::record
