#pragma once

#include "core/store/study_record.hpp"

namespace eigenscope::results {

inline constexpr std::string_view recorded_study = "Recorded runs";

/// Adds each recorded run to every study that has runs on its weights and rows, and the rest to a study of their own. A
/// study's file is rewritten whenever it runs, so this is done on reading. Of several attempts, the latest that has
/// finished is added, and the latest of all.
void place_recorded_runs(std::vector<store::StudyRecord>& studies, const std::vector<const store::RunRecord*>& runs);

} // namespace eigenscope::results
