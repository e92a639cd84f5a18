#pragma once

#include "core/store/study_record.hpp"

namespace eigenscope::results {

inline constexpr std::string_view recorded_study = "Recorded runs";

/// Adds each recorded run to every study that has runs with the same weights and rows, and puts the rest in a study of
/// their own. This is done on reading, because running a study rewrites its file. If a run has several attempts, both
/// the latest finished one and the latest of all are added.
void place_recorded_runs(std::vector<store::StudyRecord>& studies, const std::vector<const store::RunRecord*>& runs);

} // namespace eigenscope::results
