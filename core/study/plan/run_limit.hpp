#pragma once

#include "core/study/plan/plan.hpp"

// A study beyond these limits is refused before it can exhaust memory. docs/reference/data.md states them.
namespace eigenscope::study {

constexpr std::size_t max_runs = 100'000;
constexpr std::size_t max_study_seeds = 10'000;

/// Throws InputError if even the fewest runs that the file could imply are too many. It reads no data, so it is quick.
void check_size(const StudyFile& study);

/// Returns `earlier` plus the runs of the sweeps from `first` on. Throws InputError if that is over the limit.
std::size_t count_runs(const Plan& plan, std::size_t first, std::size_t earlier);

} // namespace eigenscope::study
