#pragma once

#include "core/run/run_context.hpp"
#include "core/store/checkpoint.hpp"

namespace eigenscope::run {

/// Looks for a finished run of `std` that made the very updates that this run would. If there is one, this copies what
/// it recorded before its last step into this run's folder, and returns its checkpoint. Otherwise it returns null, and
/// the run trains as usual, to the same result.
std::unique_ptr<store::CheckpointReader> take_plain_updates(RunContext& context);

} // namespace eigenscope::run
