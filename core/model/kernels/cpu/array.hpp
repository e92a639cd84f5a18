#pragma once

#include <cstdint>

namespace eigenscope::model::cpu {

/// Contiguous float32 or bfloat16 values. Kernels compute in float32.
struct Array {
    void* data = nullptr;
    bool is_bfloat16 = false;

    Array from(std::int64_t first) const {
        return {static_cast<char*>(data) + first * (is_bfloat16 ? 2 : 4), is_bfloat16};
    }
};

/// The number of parts of `size` that cover `total`. The last part may be short.
constexpr std::int64_t parts_in(std::int64_t total, std::int64_t size) {
    return (total + size - 1) / size;
}

constexpr std::int64_t rounded_up(std::int64_t total, std::int64_t size) {
    return parts_in(total, size) * size;
}

/// Factors are padded with zeros to a multiple of this many values, so that no loop has a ragged end.
constexpr std::int64_t padding_unit = 16;

/// Kernels that sum over rows do so in groups of this many, whatever the number of threads, and give each group's sum.
constexpr std::int64_t group_rows = 16;

constexpr std::int64_t groups_in(std::int64_t rows) {
    return parts_in(rows, group_rows);
}

} // namespace eigenscope::model::cpu
