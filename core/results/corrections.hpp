#pragma once

#include "core/store/workspace.hpp"

namespace eigenscope::results {

/// Release 0.1.0 took the majority class from the scored rows rather than the training rows, and so called some runs
/// failed that had learnt. Gives such a run the right majority scores.
store::RunRecord corrected(const store::Workspace& workspace, store::RunRecord run);

} // namespace eigenscope::results
