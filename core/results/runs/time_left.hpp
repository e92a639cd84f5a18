#pragma once

#include "core/results/runs/contents.hpp"

#include <optional>

namespace eigenscope::results {

/// Until the study's running and queued runs have ended, at the pace and with as many at a time as now. Nothing while
/// none runs. Runs that a choice has yet to add are not counted.
std::optional<double> seconds_left(const Contents& contents, const store::StudyRecord& study);

} // namespace eigenscope::results
