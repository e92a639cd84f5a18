#pragma once

#include "core/results/cache/snapshot_cache.hpp"

namespace eigenscope::results {

/// By name, a measure's value with each group of the probe rows left out in turn.
using LeftOutMeasures = std::map<std::string, std::vector<double>, std::less<>>;

/// For every measure of that basis, or empty if the vectors were not kept. It takes ten times as long as the measures
/// themselves, so the workspace's cache keeps it.
LeftOutMeasures left_out_measures(SnapshotCache& cache, const VectorAddress& address, const store::RunRecord& run,
                                  analysis::Basis basis, const Progress& progress);

} // namespace eigenscope::results
