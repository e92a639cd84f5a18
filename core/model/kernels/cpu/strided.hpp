#pragma once

#include <cstdint>

namespace eigenscope::model::cpu {

/// A factor of a product, one of whose strides is 1.
template <typename Value>
struct Strided {
    const Value* values;
    std::int64_t rows;
    std::int64_t columns;
    std::int64_t row_stride;
    std::int64_t column_stride;

    Strided part(std::int64_t top, std::int64_t height, std::int64_t first, std::int64_t width) const {
        return {values + top * row_stride + first * column_stride, height, width, row_stride, column_stride};
    }
};

} // namespace eigenscope::model::cpu
