#pragma once

// The arrangements that the window starts with and the report draws.

#include "widgets/explore/recipe.hpp"

namespace eigenscope::widgets {

/// The pre-trained model and one run of each of the first `most_groups` groups, with [CLS] above and [MEAN] below.
Recipe map_layout(const Contents& contents, const Scope& scope, std::size_t most_groups);

/// A heat map for one run of each of the first `most_groups` groups.
Recipe layer_layout(const Contents& contents, const Scope& scope, std::size_t most_groups);

} // namespace eigenscope::widgets
