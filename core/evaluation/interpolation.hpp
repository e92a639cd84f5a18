#pragma once

#include "core/store/run_plan.hpp"

// The path from a run's weights back to the pre-trained ones. A mix is the tuned weights' share.
namespace eigenscope::evaluation {

/// Where the run's own weights lie on the path: 1, except for WiSE-FT.
double own_mix(const store::RunPlan& run);

/// Why the run has no such path, or an empty string if it has one.
std::string why_no_path(const store::RunPlan& run);

} // namespace eigenscope::evaluation
