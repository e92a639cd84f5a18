#pragma once

#include "core/run/run_context.hpp"

namespace eigenscope::run {

/// WiSE-FT's parameters, or null for a run without it.
const spec::Values* interpolation_of(const store::RunRecord& run);

/// Scores every split along the line from the pre-trained weights to the fully tuned ones. `kept` is the run's model,
/// which lies on that line. The call leaves it with the pre-trained weights.
void record_interpolation(RunContext& context, train::LoadedModel& kept, const train::LoadedModel& pretrained);

} // namespace eigenscope::run
