#pragma once

#include "core/run/run_context.hpp"

namespace eigenscope::run {

/// Fills the run from a Trainer folder: its log becomes the step events, and each checkpoint-N a snapshot.
void import_run(RunContext& context);

} // namespace eigenscope::run
