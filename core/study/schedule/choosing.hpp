#pragma once

#include "core/store/study_record.hpp"

namespace eigenscope::study {

/// One setting of a grid, with its run for each seed. Each has finished or has an error.
struct TrialRuns {
    std::string setting;
    std::vector<const store::RunRecord*> runs;
};

/// Chooses the setting with the best mean held-out score or, `by_retention`, the one that keeps most among those within
/// a point of that score. Only held-out rows are looked at, and a tie goes to the first listed. The choice has no
/// setting if none could compete.
store::Choice choose_setting(const std::vector<TrialRuns>& trials, const std::string& metric, bool by_retention);

} // namespace eigenscope::study
