#pragma once

#include "core/analysis/stats/statistics.hpp"

// A method's scores summed up over tasks, after Agarwal et al. (2021).
namespace eigenscope::analysis {

/// Each task's scores, one for each seed.
using TaskScores = std::vector<std::vector<double>>;

struct Estimate {
    double value;
    /// The 95% interval, from a bootstrap of each task's seeds. It is NaN if a task has one seed.
    Interval interval;
};

/// The mean of the middle half of all the scores.
Estimate interquartile_mean(const TaskScores& scores);

/// The chance that a run of the first method beats a run of the second on a random task. A tie counts half.
Estimate probability_of_improvement(const TaskScores& first, const TaskScores& second);

} // namespace eigenscope::analysis
