#pragma once

#include "core/model/kernels/cpu/loops.hpp"

#include <cmath>

namespace eigenscope::model::cpu {

/// A standard distribution at one point.
struct Distribution {
    float density;
    float cumulative;
};

/// Formula 26.2.17 of Abramowitz and Stegun, whose error of 7.5·10⁻⁸ is that of rounding to float32.
inline Distribution normal_at(float x) {
    const float density = 0.39894228F * exp_of_negative(-0.5F * x * x);
    const float t = 1 / (1 + 0.2316419F * std::abs(x));
    const float tail =
        density * t *
        (0.319381530F + t * (-0.356563782F + t * (1.781477937F + t * (-1.821255978F + t * 1.330274429F))));
    return {density, x < 0 ? tail : 1 - tail};
}

inline Distribution logistic_at(float x) {
    const float odds = exp_of_negative(-std::abs(x));
    const float larger = 1 / (1 + odds);
    return {odds * larger * larger, x < 0 ? odds * larger : larger};
}

} // namespace eigenscope::model::cpu
