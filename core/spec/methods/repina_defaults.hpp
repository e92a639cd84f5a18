#pragma once

// REPINA's default strengths, which were chosen on held-out rows by retention and score (docs/evidence.md). The Python
// package reads this file too, so each value stays a plain number on a line of its own.

namespace eigenscope::spec::repina {

inline constexpr double encoder_strength = 0.3;
inline constexpr double decoder_strength = 0.03;

// The factors on the strength for other losses than the cross-entropy over classes.
inline constexpr double regression_scale = 0.1;
inline constexpr double retrieval_scale = 5;
inline constexpr double cosent_scale = 25;
inline constexpr double cosine_error_scale = 0.1;

} // namespace eigenscope::spec::repina
