#pragma once

#include "core/results/cache/snapshot_cache.hpp"

namespace eigenscope::results {

/// For each measure's name, its jackknife values: one with each group of the probe rows left out.
using LeftOutMeasures = std::map<std::string, std::vector<double>, std::less<>>;

/// The jackknife values of every measure of that basis, or an empty map if the vectors were not kept. They take ten
/// times as long as the measures themselves, so they are cached in the workspace.
LeftOutMeasures left_out_measures(SnapshotCache& cache, const VectorAddress& address, const store::RunRecord& run,
                                  analysis::Basis basis, const Progress& progress);

} // namespace eigenscope::results
