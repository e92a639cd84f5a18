#pragma once

#include "core/base/progress.hpp"
#include "core/store/workspace.hpp"

namespace eigenscope::run {

/// Adds to a run's settings what it lacks for measuring retention.
using CompleteSettings = std::function<void(const store::Workspace&, store::RunConfiguration&)>;

/// Scores a finished run's task and retention at `points` evenly spaced mixes of its weights with the pre-trained ones,
/// adds the values to its record, and returns that. Nothing else of the run changes. Throws InputError if the run has
/// not finished, is in use, or has no weights.
store::RunRecord trace_path(const std::filesystem::path& run_folder, int points, const CompleteSettings& complete,
                            const Progress& progress);

} // namespace eigenscope::run
