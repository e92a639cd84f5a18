#pragma once

#include <string>

namespace eigenscope::spec {

/// The name of a subset of a task's rows. It is a string because a study names its further splits freely.
using SplitName = std::string;

/// The rows that a run is scored on.
inline const SplitName eval_split = "eval";
/// The rows that settings are chosen on.
inline const SplitName holdout_split = "holdout";
/// No snapshot holds these rows, so their vectors are computed from the weights.
inline const SplitName train_split = "train";

/// Whether the split is one that the study adds, such as a challenge set.
inline bool is_further_split(const SplitName& name) {
    return name != eval_split && name != holdout_split && name != train_split;
}

} // namespace eigenscope::spec
