#include "core/analysis/stats/merging.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace eigenscope::analysis {

std::vector<int> merged_predictions(const Matrix& logits, std::span<const int> output_labels, Merge merge) {
    std::vector<int> predictions;
    predictions.reserve(logits.rows);
    for (std::size_t row = 0; row < logits.rows; ++row) {
        const auto outputs = logits.row(row);
        const auto largest = std::ranges::max_element(outputs);
        if (merge == Merge::argmax) {
            predictions.push_back(output_labels[largest - outputs.begin()]);
            continue;
        }
        std::map<int, double> weights;
        for (std::size_t output = 0; output < outputs.size(); ++output) {
            weights[output_labels[output]] += std::exp(outputs[output] - *largest);
        }
        predictions.push_back(
            std::ranges::max_element(weights, {}, [](const auto& entry) { return entry.second; })->first);
    }
    return predictions;
}

} // namespace eigenscope::analysis
