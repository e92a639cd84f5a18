#pragma once

#include "core/base/matrix.hpp"

#include <span>
#include <vector>

namespace eigenscope::analysis {

/// How outputs that stand for one label, such as neutral and contradiction on HANS, become that label.
enum class Merge {
    /// The largest output decides.
    argmax,
    /// The label with the largest summed probability wins.
    sum
};

/// Each row's label. `output_labels` has the label that each column stands for, which may be −1 for none.
std::vector<int> merged_predictions(const Matrix& logits, std::span<const int> output_labels, Merge merge);

} // namespace eigenscope::analysis
