#pragma once

#include <string>

namespace eigenscope::spec {

/// Names some of a task's rows. A study names its further splits itself, so the names are no enumeration.
using SplitName = std::string;

/// What a run is scored on.
inline const SplitName eval_split = "eval";
/// What settings are chosen on.
inline const SplitName holdout_split = "holdout";
/// No snapshot holds these rows, so their vectors are computed from the weights.
inline const SplitName train_split = "train";

/// Whether the study named it, as it does a challenge set.
inline bool is_further_split(const SplitName& name) {
    return name != eval_split && name != holdout_split && name != train_split;
}

} // namespace eigenscope::spec
