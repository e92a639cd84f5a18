#pragma once

// The arrangements that the window starts with and the report draws.

#include "core/results/recipes/figure_spec.hpp"

namespace eigenscope::results {

/// Maps of the pre-trained model and of one run from each of the first `most_groups` groups, with [CLS] above [MEAN].
FigureSpec map_layout(const Contents& contents, const RunSelection& selection, std::size_t most_groups);

/// The map before fine-tuning, and then one for each of the `runs`. Among opened files, the first is the one before.
/// The pooling is left open.
FigureSpec before_and_after(const Contents& contents, const RunSelection& selection,
                            const std::vector<std::string>& runs);

/// A heat map for one run of each of the first `most_groups` groups.
FigureSpec layer_layout(const Contents& contents, const RunSelection& selection, std::size_t most_groups);

} // namespace eigenscope::results
