#pragma once

#include "core/store/run_record.hpp"

namespace eigenscope::evaluation {

/// Each retention task's score before and after fine-tuning, such as "scifact 64.5 → 51.0, general 84.1 → 62.0".
/// It is empty until the run has finished, and for a run whose retention was not measured.
std::string retention_text(const store::RunRecord& run);

} // namespace eigenscope::evaluation
