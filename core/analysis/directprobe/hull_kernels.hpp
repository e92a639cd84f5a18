#pragma once

#include <span>

// The inner loops of the hull solver. Each pointer refers to as many values as the span beside it holds.
namespace eigenscope::analysis {

/// The products and their sum are computed in float64.
double inner_product(std::span<const double> left, const float* right);
double inner_product(std::span<const double> left, const double* right);

/// sum += factor × term
void add_scaled(std::span<double> sum, double factor, const float* term);
void add_scaled(std::span<double> sum, double factor, const double* term);

/// A Givens rotation: (upper, lower) becomes (cosine·upper + sine·lower, cosine·lower − sine·upper).
void rotate_pair(std::span<double> upper, double* lower, double cosine, double sine);

/// The Euclidean distance. It is computed from differences, so it stays accurate for points that nearly coincide.
float distance_between(std::span<const float> left, const float* right);

} // namespace eigenscope::analysis
