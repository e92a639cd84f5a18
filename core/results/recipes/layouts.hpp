#pragma once

// The arrangements that the window starts with and the report draws.

#include "core/results/recipes/figure_spec.hpp"

namespace eigenscope::results {

/// Maps of the pre-trained model and of one run from each of the first `most_groups` groups, with [CLS] above [MEAN].
FigureSpec map_layout(const Contents& contents, const RunSelection& selection, std::size_t most_groups);

/// A heat map for one run of each of the first `most_groups` groups.
FigureSpec layer_layout(const Contents& contents, const RunSelection& selection, std::size_t most_groups);

} // namespace eigenscope::results
