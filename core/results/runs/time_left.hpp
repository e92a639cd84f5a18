#pragma once

#include "core/results/runs/contents.hpp"

#include <optional>

namespace eigenscope::results {

/// The seconds until the study's running and queued runs end, at the present pace and concurrency. Returns nothing
/// while no run is running. Runs that will be added once a setting is chosen are not counted.
std::optional<double> seconds_left(const Contents& contents, const store::StudyRecord& study);

} // namespace eigenscope::results
