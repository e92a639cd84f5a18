#pragma once

#include "core/study/plan/plan.hpp"

// A study beyond these is refused before it can exhaust memory. docs/studies.md states them.
namespace eigenscope::study {

constexpr std::size_t max_runs = 100'000;
constexpr std::size_t max_study_seeds = 10'000;

/// From the file alone, and so at once. Throws InputError if even the fewest runs that it could mean are too many.
void check_size(const StudyFile& study);

/// Throws InputError if the sweeps from `first` on, with `earlier` runs, are too many. Returns the sum.
std::size_t count_runs(const Plan& plan, std::size_t first, std::size_t earlier);

} // namespace eigenscope::study
