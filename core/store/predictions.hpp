#pragma once

#include "core/spec/splits.hpp"

#include <filesystem>
#include <vector>

namespace eigenscope::store {

/// As in EmbeddingSet.
struct Predictions {
    std::vector<int> label;
    std::vector<int> prediction;
};

/// Just these of a snapshot's split, which is several times quicker than its outline. Throws InputError.
Predictions read_predictions(const std::filesystem::path& snapshot, const spec::SplitName& split);

} // namespace eigenscope::store
