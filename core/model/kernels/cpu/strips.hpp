#pragma once

#include "core/model/kernels/cpu/strided.hpp"

#include <array>
#include <memory>

namespace eigenscope::model::cpu {

/// A block of a float32 factor, laid out as AVX2 reads it: strips of 16 rows, each a run of columns. Past the block's
/// last row it holds zeros.
class Strips {
public:
    /// The number of floats in a vector register.
    static constexpr std::int64_t lanes = 8;
    static constexpr std::int64_t height = 2 * lanes;

    struct alignas(64) Column {
        std::array<float, height> of_row;
    };

    /// Allocates room for `count` strips of `depth` columns.
    Strips(std::int64_t count, std::int64_t depth);

    void fill(const Strided<float>& block);
    Column* operator[](std::int64_t strip) const { return columns_.get() + strip * stride_; }

private:
    [[gnu::target("avx2")]] void transpose_in(const Strided<float>& block, std::int64_t rows, std::int64_t columns);
    [[gnu::target("avx2")]] void copy_in(const Strided<float>& block, std::int64_t rows);

    std::int64_t stride_;
    std::unique_ptr<Column[]> columns_;
};

} // namespace eigenscope::model::cpu
