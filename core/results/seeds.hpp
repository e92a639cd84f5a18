#pragma once

#include "core/results/figures/figure.hpp"

#include <map>
#include <vector>

namespace eigenscope::results {

/// One run's y by x.
using Trace = std::map<double, double>;

/// An exponential moving average that does not start biased towards zero. `weight` is that of the past.
Trace smoothed(const Trace& trace, double weight);

/// At each x, the mean and sample standard deviation of the traces that have a value there.
Series mean_series(Key key, const std::vector<Trace>& traces);

} // namespace eigenscope::results
