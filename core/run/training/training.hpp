#pragma once

#include "core/run/run_context.hpp"

namespace eigenscope::run {

/// Trains from the run's checkpoint, or from the start without one, and evaluates. If the checkpoint holds the final
/// weights already, it only evaluates. When halted, it writes a checkpoint and throws Cancelled.
/// Returns the share of the time from its first update on in which it trained.
double train_run(RunContext& context);

} // namespace eigenscope::run
