#pragma once

#include "core/store/run_folder.hpp"

namespace eigenscope::study {

/// What only training a finished run again would mend, as phrases that follow "2 finished runs are": its damage, and
/// whatever `wanted` asks to be recorded along the way and it lacks.
std::vector<std::string> shortfalls_of(const store::RunFolder& folder, const store::RunRecord& stored,
                                       const store::RunPlan& wanted);

/// Removes all that the run has recorded but run.json. Only for the holder of its lock.
void clear_recordings(const store::RunFolder& folder);

} // namespace eigenscope::study
