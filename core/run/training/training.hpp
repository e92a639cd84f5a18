#pragma once

#include "core/run/run_context.hpp"

namespace eigenscope::run {

/// Trains from the run's checkpoint, or from the start without one, and evaluates. If the checkpoint holds the final
/// weights already, it only evaluates. When halted, it writes a checkpoint and throws Cancelled. Returns the time spent
/// training, as a share of the time since training began.
double train_run(RunContext& context);

} // namespace eigenscope::run
