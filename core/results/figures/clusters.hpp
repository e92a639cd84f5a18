#pragma once

// DirectProbe on a run's stored vectors. Call it on a worker thread.

#include "core/analysis/directprobe/direct_probe.hpp"
#include "core/results/display/table.hpp"
#include "core/results/query/query.hpp"

namespace eigenscope::results {

/// The result is cached while the snapshot's file stays the same, so that a map and its export compute it once. Throws
/// InputError if the vectors were not stored.
std::shared_ptr<const analysis::DirectProbe> direct_probe_at(const Source& source, const VectorAddress& address,
                                                             const Progress& progress);

/// A table with a row for each cluster, the largest first.
Table cluster_table(const analysis::DirectProbe& clustering, const Sample& sample);

/// The largest clusters get a colour each, and the others share one key.
void colour_by_cluster(Scatter& scatter, const analysis::DirectProbe& clustering, const Sample& sample);

} // namespace eigenscope::results
