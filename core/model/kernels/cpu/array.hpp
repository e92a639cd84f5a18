#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace eigenscope::model::cpu {

/// Contiguous float32 or bfloat16 values. Kernels compute in float32, on a piece at a time that fits the fastest cache.
struct Array {
    void* data = nullptr;
    bool is_bfloat16 = false;

    void read(std::int64_t first, std::int64_t count, float* values) const {
        if (!is_bfloat16) {
            std::copy_n(static_cast<const float*>(data) + first, count, values);
            return;
        }
        const auto* halves = static_cast<const std::uint16_t*>(data) + first;
        for (std::int64_t index = 0; index < count; ++index) {
            values[index] = std::bit_cast<float>(std::uint32_t{halves[index]} << 16);
        }
    }

    /// Rounds to the nearest, and ties to even.
    void write(std::int64_t first, std::int64_t count, const float* values) const {
        if (!is_bfloat16) {
            std::copy_n(values, count, static_cast<float*>(data) + first);
            return;
        }
        constexpr std::uint32_t infinity = 0x7f800000;
        constexpr std::uint32_t quiet_nan = 0x7fc0;
        auto* halves = static_cast<std::uint16_t*>(data) + first;
        for (std::int64_t index = 0; index < count; ++index) {
            const auto bits = std::bit_cast<std::uint32_t>(values[index]);
            halves[index] = (bits & 0x7fffffff) > infinity ? quiet_nan : (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
        }
    }
};

/// The number of parts of `size` that cover `total`. The last part may be short.
constexpr std::int64_t parts_in(std::int64_t total, std::int64_t size) {
    return (total + size - 1) / size;
}

/// Kernels that sum over rows do so in groups of this many, whatever the number of threads, and give each group's sum.
constexpr std::int64_t group_rows = 16;

constexpr std::int64_t groups_in(std::int64_t rows) {
    return parts_in(rows, group_rows);
}

} // namespace eigenscope::model::cpu
