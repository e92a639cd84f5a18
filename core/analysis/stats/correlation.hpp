#pragma once

#include <span>
#include <vector>

// Correlations as scores, over many rows. A constant has the correlation 0 with anything, as it has the MCC 0.
namespace eigenscope::analysis {

double pearson_score(std::span<const float> first, std::span<const float> second);
/// Tied values share their ranks.
double spearman_score(std::span<const float> first, std::span<const float> second);

/// For each row, the correlation of all the others. Exact, in n log n time at most.
std::vector<double> pearson_without_row(std::span<const float> first, std::span<const float> second);
std::vector<double> spearman_without_row(std::span<const float> first, std::span<const float> second);

} // namespace eigenscope::analysis
