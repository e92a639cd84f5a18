#pragma once

#include "core/model/kernels/cpu/matrix_view.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>

namespace eigenscope::model::cpu {

/// A matrix of 32-bit values that keeps its memory from one use to the next.
class Scratch {
public:
    /// Leaves the values undefined. There is room for the rows and columns to be padded.
    void resize(std::int64_t rows, std::int64_t columns) {
        // The library compiles a kernel for each stride, so there are few. Above a panel's width, they avoid powers of
        // two, whose rows would compete for the same few places in the cache.
        stride_ = columns <= 64 ? 64 : static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(columns)) + padding_unit;
        rows_ = rows;
        columns_ = columns;
        if (const auto lines = parts_in(rows, padding_unit) * stride_; lines > capacity_) {
            lines_ = std::make_unique_for_overwrite<Line[]>(lines);
            capacity_ = lines;
        }
    }

    void resize_to_zeros(std::int64_t rows, std::int64_t columns) {
        resize(rows, columns);
        std::fill((*this)[0], (*this)[rows], 0.0F);
    }

    std::int64_t stride() const { return stride_; }
    float* operator[](std::int64_t row) const { return reinterpret_cast<float*>(lines_.get()) + row * stride_; }
    MatrixView view() const { return {{(*this)[0]}, rows_, columns_, stride_}; }

private:
    struct alignas(64) Line {
        std::array<float, padding_unit> values;
    };

    std::int64_t rows_ = 0;
    std::int64_t columns_ = 0;
    std::int64_t stride_ = 0;
    std::int64_t capacity_ = 0;
    std::unique_ptr<Line[]> lines_;
};

} // namespace eigenscope::model::cpu
