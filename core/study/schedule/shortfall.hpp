#pragma once

#include "core/store/run_folder.hpp"

namespace eigenscope::study {

/// Returns the faults of a finished run that only training it again would mend: damage, or records that `wanted` asks
/// for and the run lacks. Each is a phrase that follows "2 finished runs are".
std::vector<std::string> shortfalls_of(const store::RunFolder& folder, const store::RunRecord& stored,
                                       const store::RunPlan& wanted);

/// Removes everything that the run has recorded except run.json. The caller must hold the run's lock.
void clear_recordings(const store::RunFolder& folder);

} // namespace eigenscope::study
