#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace eigenscope {

/// A row-major matrix of floats. The engine, the store and the analyses exchange this type, so that none of them needs
/// another's library.
struct Matrix {
    std::size_t rows = 0;
    std::size_t columns = 0;
    std::vector<float> values;

    Matrix() = default;
    Matrix(std::size_t row_count, std::size_t column_count)
        : rows(row_count), columns(column_count), values(row_count * column_count) {}

    bool empty() const { return values.empty(); }
    std::span<float> row(std::size_t index) { return {values.data() + index * columns, columns}; }
    std::span<const float> row(std::size_t index) const { return {values.data() + index * columns, columns}; }
    bool operator==(const Matrix&) const = default;
};

} // namespace eigenscope
