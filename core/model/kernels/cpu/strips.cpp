#include "core/model/kernels/cpu/strips.hpp"

#include <immintrin.h>

namespace eigenscope::model::cpu {
namespace {

/// The number of columns that are transposed at once.
constexpr std::int64_t quad = 4;

} // namespace

// An odd stride keeps the strips from competing for the same cache sets.
Strips::Strips(std::int64_t count, std::int64_t depth)
    : stride_(depth | 1), columns_(std::make_unique_for_overwrite<Column[]>(count * stride_)) {}

void Strips::fill(const Strided<float>& block) {
    const auto rows = block.rows / height * height;
    auto columns = block.columns;
    if (block.column_stride == 1) {
        columns -= columns % quad;
        transpose_in(block, rows, columns);
    } else {
        copy_in(block, rows);
    }
    for (std::int64_t top = 0; top < block.rows; top += height) {
        for (auto column = top < rows ? columns : 0; column < block.columns; ++column) {
            for (auto row = top; row < top + height; ++row) {
                (*this)[top / height][column].of_row[row - top] =
                    row < block.rows ? block.values[row * block.row_stride + column * block.column_stride] : 0;
            }
        }
    }
}

void Strips::transpose_in(const Strided<float>& block, std::int64_t rows, std::int64_t columns) {
    const auto stride = block.row_stride;
    for (std::int64_t top = 0; top < rows; top += lanes) {
        const auto* values = block.values + top * stride;
        auto* strip = (*this)[top / height];
        for (std::int64_t first = 0; first < columns; first += quad) {
            // Each half of these registers is a 4 × 4 square, which two perfect shuffles transpose.
            __m256 squares[3][quad];
            for (int row = 0; row < quad; ++row) {
                squares[0][row] =
                    _mm256_loadu2_m128(values + (row + quad) * stride + first, values + row * stride + first);
            }
            for (int round = 0; round < 2; ++round) {
                for (std::int64_t row = 0; row < 2; ++row) {
                    squares[round + 1][2 * row] = _mm256_unpacklo_ps(squares[round][row], squares[round][row + 2]);
                    squares[round + 1][2 * row + 1] = _mm256_unpackhi_ps(squares[round][row], squares[round][row + 2]);
                }
            }
            for (int column = 0; column < quad; ++column) {
                _mm256_store_ps(&strip[first + column].of_row[top % height], squares[2][column]);
            }
        }
    }
}

void Strips::copy_in(const Strided<float>& block, std::int64_t rows) {
    // Members are copied because the compiler must assume that storing a vector may change any of them.
    const auto source = block;
    const auto stride = stride_;
    auto* target = columns_.get();
    for (std::int64_t column = 0; column < source.columns; ++column) {
        for (std::int64_t strip = 0; strip < rows / height; ++strip) {
            const auto* values = source.values + column * source.column_stride + strip * height;
            auto* copy = target[strip * stride + column].of_row.data();
            _mm256_store_ps(copy, _mm256_loadu_ps(values));
            _mm256_store_ps(copy + lanes, _mm256_loadu_ps(values + lanes));
        }
    }
}

} // namespace eigenscope::model::cpu
