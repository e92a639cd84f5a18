#pragma once

#include <span>

// The inner loops of the hull solver. All arguments of a call have the length of its span.
namespace eigenscope::analysis {

/// In float64 throughout.
double inner_product(std::span<const double> left, const float* right);
double inner_product(std::span<const double> left, const double* right);

/// sum += factor × term
void add_scaled(std::span<double> sum, double factor, const float* term);
void add_scaled(std::span<double> sum, double factor, const double* term);

/// A Givens rotation: (upper, lower) becomes (cosine·upper + sine·lower, cosine·lower − sine·upper).
void rotate_pair(std::span<double> upper, double* lower, double cosine, double sine);

/// From the differences, so that it stays accurate for points that nearly coincide.
float distance_between(std::span<const float> left, const float* right);

} // namespace eigenscope::analysis
