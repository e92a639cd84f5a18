#pragma once

#include "core/spec/labels.hpp"
#include "core/spec/splits.hpp"

#include <filesystem>
#include <vector>

namespace eigenscope::store {

/// One split's labels and predictions. The fields mean the same as in EmbeddingSet.
struct Predictions {
    std::vector<int> label;
    std::vector<int> prediction;
    Matrix target;
    Matrix estimate;

    spec::Labels labels() const { return {label, target}; }
    spec::Labels predictions() const { return {prediction, estimate}; }
};

/// Reads only a split's labels and predictions, which is several times quicker than `read_snapshot` without vectors.
/// Throws InputError.
Predictions read_predictions(const std::filesystem::path& snapshot, const spec::SplitName& split);

} // namespace eigenscope::store
