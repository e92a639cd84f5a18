#pragma once

#include "core/analysis/directprobe/points.hpp"
#include "core/base/progress.hpp"

namespace eigenscope::analysis {

/// For each point, a number that is equal for the points of one cluster.
std::vector<int> merge_clusters(const LabelledPoints& points, const Progress& progress);

} // namespace eigenscope::analysis
