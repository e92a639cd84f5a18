#pragma once

#include "core/base/progress.hpp"
#include "core/store/rows.hpp"
#include "core/store/run_plan.hpp"
#include "core/store/snapshot.hpp"

#include <functional>

// Gathers a split's vectors into a snapshot, whichever model or program they come from.
namespace eigenscope::snapshot {

struct LabelledRows {
    std::vector<store::Row> rows;
    spec::Labels labels;
};

enum class Coverage { probe_rows, all_rows };

/// Encodes the rows at `positions`, and returns the top layer and the given lower `layers`.
using RowEncoder = std::function<spec::Encoding(const std::vector<std::size_t>& positions,
                                                const std::vector<int>& layers, const Progress& progress)>;

/// The result's `layers` holds the probe rows' vectors of every layer, including the top one. It has no predictions
/// and no spectra yet.
store::SplitSnapshot encode_split(const RowEncoder& encode, int top_layer, const store::Split& split,
                                  const LabelledRows& rows, Coverage coverage, const Progress& progress);

/// Adds the split's name to each activity, since a run has several splits and a large one can take an hour.
Progress naming_split(const Progress& unnamed, const spec::SplitName& split);

} // namespace eigenscope::snapshot
