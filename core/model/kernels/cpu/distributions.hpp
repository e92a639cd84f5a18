#pragma once

#include "core/model/kernels/cpu/lanes.hpp"

namespace eigenscope::model::cpu {

/// eˣ for x ≤ 0, to a relative 2·10⁻⁷. Below −60 it is 0, which keeps slow subnormal numbers out of later products.
template <typename Floats>
Floats exp_of_negative(Floats x) {
    using Words = typename Lanes<sizeof(Floats) / sizeof(float)>::Words;
    // Adding 1.5·2²³ rounds to an integer n, and leaves the exponent of 2ⁿ in the low bits.
    // eˣ = 2ⁿ·eʳ, with |r| ≤ ln 2 / 2.
    constexpr float rounder = 0x1.8p23F + 127;
    constexpr float ln2_high = 0x1.62e4p-1F;
    constexpr float ln2_low = 1.42860682e-6F;
    const Floats shifted = x * 1.44269504F + rounder;
    const Floats n = shifted - rounder;
    const Floats r = (x - n * ln2_high) - n * ln2_low;
    const Floats tail = 1 / 24.0F + r * (1 / 120.0F + r * (1 / 720.0F + r * (1 / 5040.0F)));
    const Floats series = 1 + r * (1 + r * (1 / 2.0F + r * (1 / 6.0F + r * tail)));
    return if_below(x, -60.0F, 0.0F, series * std::bit_cast<Floats>(std::bit_cast<Words>(shifted) << 23));
}

template <typename Floats>
Floats magnitude(Floats x) {
    using Words = typename Lanes<sizeof(Floats) / sizeof(float)>::Words;
    return std::bit_cast<Floats>(std::bit_cast<Words>(x) & 0x7fffffff);
}

/// A standard distribution at some points.
template <typename Floats>
struct Distribution {
    Floats density;
    Floats cumulative;
};

/// Formula 26.2.17 of Abramowitz and Stegun, whose error of 7.5·10⁻⁸ is that of rounding to float32.
template <typename Floats>
Distribution<Floats> normal_at(Floats x) {
    const Floats density = 0.39894228F * exp_of_negative(-0.5F * x * x);
    const Floats t = 1 / (1 + 0.2316419F * magnitude(x));
    const Floats tail =
        density * t *
        (0.319381530F + t * (-0.356563782F + t * (1.781477937F + t * (-1.821255978F + t * 1.330274429F))));
    return {density, if_below(x, 0.0F, tail, 1 - tail)};
}

template <typename Floats>
Distribution<Floats> logistic_at(Floats x) {
    const Floats odds = exp_of_negative(-magnitude(x));
    const Floats larger = 1 / (1 + odds);
    return {odds * larger * larger, if_below(x, 0.0F, odds * larger, larger)};
}

} // namespace eigenscope::model::cpu
