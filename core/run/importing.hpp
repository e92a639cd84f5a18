#pragma once

#include "core/run/run_context.hpp"

namespace eigenscope::run {

/// Fills the run from a Trainer folder: its log becomes the step events, and each checkpoint-N a snapshot. Returns
/// false if the Trainer had not finished, in which case the run has no final scores.
bool import_run(RunContext& context);

} // namespace eigenscope::run
