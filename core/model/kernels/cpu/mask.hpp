#pragma once

#include <algorithm>
#include <cstdint>

namespace eigenscope::model::cpu {

/// A dropout mask of any length. Any piece of it can be drawn, in any order, so a backward pass need not keep it.
struct Mask {
    std::uint64_t seed = 0;
    double rate = 0;

    /// A value is dropped if its 32-bit draw is below this threshold.
    std::uint32_t threshold() const { return static_cast<std::uint32_t>(rate * 0x1p32); }
    float factor_if_kept() const { return static_cast<float>(1 / (1 - rate)); }

    /// Each factor is 0 with probability `rate`, and otherwise 1 / (1 − rate). Elements 2i and 2i + 1 share the i-th
    /// draw of Random(seed).
    void draw(std::int64_t first, std::int64_t count, float* factors) const {
        if (rate == 0) {
            std::fill_n(factors, count, 1);
            return;
        }
        const auto factor = [least = threshold(), kept = factor_if_kept()](std::uint64_t bits) {
            return static_cast<std::uint32_t>(bits) >= least ? kept : 0.0F;
        };
        if (first % 2 == 1 && count > 0) {
            *factors++ = factor(bits_at(first++ / 2) >> 32);
            --count;
        }
        for (std::int64_t pair = 0; pair < count / 2; ++pair) {
            const auto bits = bits_at(first / 2 + pair);
            factors[2 * pair] = factor(bits);
            factors[2 * pair + 1] = factor(bits >> 32);
        }
        if (count % 2 == 1) {
            factors[count - 1] = factor(bits_at((first + count) / 2));
        }
    }

private:
    /// SplitMix64 is a hash of a counter. It is spelt out here so that the loop above is vectorised.
    std::uint64_t bits_at(std::uint64_t position) const {
        auto bits = seed + (position + 1) * 0x9e3779b97f4a7c15;
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        return bits ^ (bits >> 31);
    }
};

} // namespace eigenscope::model::cpu
