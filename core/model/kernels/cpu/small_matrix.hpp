#pragma once

#include "core/model/kernels/cpu/loops.hpp"

#include <array>
#include <cstring>
#include <functional>
#include <memory>

namespace eigenscope::model::cpu {

/// A matrix of one attention head. At this size a library's product costs more to set up than to run.
class SmallMatrix {
public:
    /// Rows are padded with zeros to a multiple of this, so that a product has no ragged edge.
    static constexpr std::int64_t tile_width = 16;

    /// A strided view of any matrix, for use as the left factor of a product.
    struct View {
        const float* values;
        std::int64_t row_stride;
        std::int64_t column_stride;
    };

    SmallMatrix(std::int64_t rows, std::int64_t columns)
        : rows_(rows), columns_(columns), stride_(parts_in(columns, tile_width) * tile_width),
          values_(std::make_unique_for_overwrite<float[]>(rows * stride_)) {
        for (std::int64_t row = 0; row < rows; ++row) {
            std::fill((*this)[row] + columns, (*this)[row] + stride_, 0.0F);
        }
    }

    static SmallMatrix zeros(std::int64_t rows, std::int64_t columns) {
        SmallMatrix matrix(rows, columns);
        std::fill(matrix[0], matrix[rows], 0.0F);
        return matrix;
    }

    std::int64_t rows() const { return rows_; }
    float* operator[](std::int64_t row) const { return values_.get() + row * stride_; }
    View view() const { return {values_.get(), stride_, 1}; }
    View transposed_view() const { return {values_.get(), 1, stride_}; }

    /// `read` and `write` copy from and to a block of a larger matrix, whose rows are `stride` apart.
    void read(Array source, std::int64_t first, std::int64_t stride) {
        for (std::int64_t row = 0; row < rows_; ++row) {
            source.read(first + row * stride, columns_, (*this)[row]);
        }
    }
    void write(Array target, std::int64_t first, std::int64_t stride) const {
        for (std::int64_t row = 0; row < rows_; ++row) {
            target.write(first + row * stride, columns_, (*this)[row]);
        }
    }

    /// Adds `other`, which must have the same width, to the rows from `first_row` on.
    void add(const SmallMatrix& other, std::int64_t first_row) {
        std::transform(other[0], other[other.rows_], (*this)[first_row], (*this)[first_row], std::plus());
    }

    SmallMatrix transposed() const {
        SmallMatrix result(columns_, rows_);
        for (std::int64_t column = 0; column < columns_; ++column) {
            for (std::int64_t row = 0; row < rows_; ++row) {
                result[column][row] = (*this)[row][column];
            }
        }
        return result;
    }

    /// left · this, where `left` has `rows` rows.
    template <int Count>
    SmallMatrix after(View left, std::int64_t rows, Lanes<Count> /*lanes*/) const {
        // A tile's sums fill at most 12 of the 16 registers.
        constexpr int tile_height = std::min<int>(8, 12 * Count / tile_width);
        SmallMatrix result(rows, columns_);
        for (std::int64_t column = 0; column < stride_; column += tile_width) {
            for (std::int64_t row = 0; row < rows; row += tile_height) {
                multiply_tile<Count, tile_height>(left, row, column, result);
            }
        }
        return result;
    }

private:
    template <int Count, int Height>
    void multiply_tile(View left, std::int64_t top, std::int64_t column, SmallMatrix& result) const {
        // GCC ignores the attribute on an alias whose size depends on a template's parameter.
        typedef float Vector __attribute__((vector_size(Count * sizeof(float)))); // NOLINT(modernize-use-using)
        constexpr int vectors = tile_width / Count;
        // Rows past the end repeat the last, and are not stored.
        std::array<const float*, Height> left_rows{};
        for (int row = 0; row < Height; ++row) {
            left_rows[row] = left.values + std::min(top + row, result.rows_ - 1) * left.row_stride;
        }
        Vector sums[Height][vectors] = {};
        for (std::int64_t inner = 0; inner < rows_; ++inner) {
#pragma GCC unroll 8
            for (int row = 0; row < Height; ++row) {
#pragma GCC unroll 4
                for (int part = 0; part < vectors; ++part) {
                    Vector right;
                    std::memcpy(&right, (*this)[inner] + column + part * Count, sizeof(Vector));
                    sums[row][part] += left_rows[row][inner * left.column_stride] * right;
                }
            }
        }
#pragma GCC unroll 8
        for (int row = 0; row < Height; ++row) {
#pragma GCC unroll 4
            for (int part = 0; part < vectors; ++part) {
                if (const Vector sum = sums[row][part]; top + row < result.rows_) {
                    std::memcpy(result[top + row] + column + part * Count, &sum, sizeof(Vector));
                }
            }
        }
    }

    std::int64_t rows_;
    std::int64_t columns_;
    std::int64_t stride_;
    std::unique_ptr<float[]> values_;
};

} // namespace eigenscope::model::cpu
