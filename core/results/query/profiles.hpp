#pragma once

#include "core/results/query/query.hpp"

namespace eigenscope::results {

/// The quantity of a profile that comes from the weights, and not from a layer's vectors.
inline constexpr std::string_view weight_change = "weight_change";

/// A measure, or `weight_change`, layer by layer at the query's step: a curve for each selected group, and one for the
/// pre-trained model where it has values of its own. Call it on a worker thread.
Panel layer_profiles(const Source& source, Query query, const Progress& progress);

} // namespace eigenscope::results
