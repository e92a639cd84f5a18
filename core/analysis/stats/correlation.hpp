#pragma once

#include <span>
#include <vector>

// Correlations as scores, over many rows. A constant's correlation with anything is taken as 0, as its MCC is.
namespace eigenscope::analysis {

double pearson_score(std::span<const float> first, std::span<const float> second);
/// Tied values share their ranks.
double spearman_score(std::span<const float> first, std::span<const float> second);

/// The correlation with each row left out in turn. It is exact, and takes O(n log n) time at most.
std::vector<double> pearson_without_row(std::span<const float> first, std::span<const float> second);
std::vector<double> spearman_without_row(std::span<const float> first, std::span<const float> second);

} // namespace eigenscope::analysis
