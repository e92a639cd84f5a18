#pragma once

#include "core/spec/parameter.hpp"

#include <vector>

namespace eigenscope::spec {

/// The single-valued keys of a study's [storage] table. None changes what a run learns.
std::vector<Parameter> storage_parameters();

/// Returns the steps after 0 at which a snapshot is taken, evenly spaced and ending with the last. `storage` is
/// resolved.
std::vector<int> snapshot_schedule(const Values& storage, int epochs, int total_steps);

struct Evaluations {
    /// The steps of all evaluations but the last, which scores every row.
    std::vector<int> steps;
    std::size_t rows = 0;
};

/// Returns when a run is evaluated during training, and on how many rows. `trained_rows` is summed over the epochs.
Evaluations evaluation_schedule(const Values& storage, std::size_t trained_rows, std::size_t evaluation_rows,
                                int total_steps);

/// The same for a search, where each evaluation embeds the whole corpus. There are only as many as are cheap beside the
/// updates.
Evaluations search_schedule(const Values& storage, double trained_tokens, double corpus_tokens, std::size_t queries,
                            int total_steps);

/// Returns the steps between the first and the last at which a retention task is scored: by default as many as are
/// cheap beside the updates, but at least `fewest`. `trained_tokens` is summed over the epochs.
std::vector<int> retention_schedule(const Values& storage, double trained_tokens, double scored_tokens, int fewest,
                                    int total_steps);

/// Returns the indices of the probe rows among `count` rows, ascending. They depend only on the arguments, and a
/// smaller sample is always a subset of a larger one.
std::vector<std::size_t> probe_positions(std::size_t count, std::size_t wanted);

} // namespace eigenscope::spec
