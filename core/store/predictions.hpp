#pragma once

#include "core/spec/answers.hpp"
#include "core/spec/splits.hpp"

#include <filesystem>
#include <vector>

namespace eigenscope::store {

/// As in EmbeddingSet.
struct Predictions {
    std::vector<int> label;
    std::vector<int> prediction;
    Matrix target;
    Matrix estimate;

    spec::Answers labels() const { return {label, target}; }
    spec::Answers predictions() const { return {prediction, estimate}; }
};

/// Just these of a snapshot's split, which is several times quicker than its outline. Throws InputError.
Predictions read_predictions(const std::filesystem::path& snapshot, const spec::SplitName& split);

} // namespace eigenscope::store
