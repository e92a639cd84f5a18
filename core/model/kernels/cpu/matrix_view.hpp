#pragma once

#include "core/model/kernels/cpu/array.hpp"

namespace eigenscope::model::cpu {

/// A matrix in memory that it does not own.
struct MatrixView {
    Array array;
    std::int64_t rows;
    std::int64_t columns;
    /// How far apart the rows start, or the columns if the matrix is stored by columns.
    std::int64_t stride;
    bool by_columns = false;

    MatrixView transposed() const { return {array, columns, rows, stride, !by_columns}; }
    MatrixView some_rows(std::int64_t first, std::int64_t count) const {
        return {array.from(by_columns ? first : first * stride), count, columns, stride, by_columns};
    }
    MatrixView some_columns(std::int64_t first, std::int64_t count) const {
        return transposed().some_rows(first, count).transposed();
    }
};

} // namespace eigenscope::model::cpu
