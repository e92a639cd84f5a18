#include "core/model/kernels/cpu/factors.hpp"

#include "core/model/kernels/cpu/loops.hpp"

#include <array>
#include <cstring>
#include <utility>

namespace eigenscope::model::cpu {

namespace {

/// How the values of a matrix that is stored by rows become words.
enum class Word { float32, widened, pair_in_row, pair_in_column };

/// This is rare, and would be most of the code if it were inlined.
[[gnu::noinline]] void copy_with_zeros(const void* source, std::size_t bytes, void* target, std::size_t room) {
    std::memset(target, 0, room);
    std::memcpy(target, source, bytes);
}

/// Reads a vector of a row, with zeros beyond the matrix. `IsWhole` says that the vector ends within the row.
template <typename Vector, bool IsWhole>
Vector read_padded(const MatrixView& matrix, std::int64_t row, std::int64_t column) {
    if (row >= matrix.rows) {
        return Vector{};
    }
    const void* start = matrix.array.from(row * matrix.stride + column).data;
    Vector values;
    if constexpr (IsWhole) {
        std::memcpy(&values, start, sizeof(Vector));
    } else {
        const auto bytes = (matrix.array.is_bfloat16 ? 2 : 4) * std::max<std::int64_t>(0, matrix.columns - column);
        copy_with_zeros(start, bytes, &values, sizeof(Vector));
    }
    return values;
}

/// `row` and `column` count words.
template <Word Kind, bool IsWhole, typename All>
auto read_words(const MatrixView& matrix, std::int64_t row, std::int64_t column) {
    const auto widened = [&](std::int64_t own) {
        return All::widened(read_padded<typename All::Halves, IsWhole>(matrix, own, column));
    };
    if constexpr (Kind == Word::widened) {
        return widened(row) << 16;
    } else if constexpr (Kind == Word::pair_in_column) {
        return widened(2 * row) | widened(2 * row + 1) << 16;
    } else {
        return read_padded<typename All::Words, IsWhole>(matrix, row, Kind == Word::float32 ? column : 2 * column);
    }
}

/// Each round interleaves the upper rows with the lower ones, and log₂ Count rounds transpose the square.
template <typename Words, std::size_t Count, std::size_t... Lane>
void transpose(std::array<Words, Count>& square, std::index_sequence<Lane...> /*lanes*/) {
    const auto interleaved = [&]<std::size_t Row>(std::integral_constant<std::size_t, Row> /*row*/) -> Words {
        return __builtin_shufflevector(square[Row / 2], square[(Count + Row) / 2],
                                       (Row % 2 * Count / 2 + Lane / 2 + Lane % 2 * Count)...);
    };
#pragma GCC unroll 4
    for (int round = 0; round < std::countr_zero(Count); ++round) {
        square = {interleaved(std::integral_constant<std::size_t, Lane>())...};
    }
}

template <Word Kind, bool Transposes, typename All>
void copy_words(MatrixView matrix, Scratch& words, All /*lanes*/) {
    // This is true already, and saves the compiler from asking at every read.
    matrix.array.is_bfloat16 = Kind != Word::float32;
    constexpr std::int64_t word_height = Kind == Word::pair_in_column ? 2 : 1;
    constexpr std::int64_t word_width = Kind == Word::pair_in_row ? 2 : 1;
    const auto rows = rounded_up(parts_in(matrix.rows, word_height), padding_unit);
    const auto columns = rounded_up(parts_in(matrix.columns, word_width), padding_unit);
    words.resize(Transposes ? columns : rows, Transposes ? rows : columns);
    float* const target = words[0];
    const auto stride = words.stride();
    const auto copy_square = [&]<bool IsWhole, std::size_t... Row>(std::int64_t top, std::int64_t left,
                                                                   std::bool_constant<IsWhole> /*whole*/,
                                                                   std::index_sequence<Row...> lanes) {
        std::array square = {read_words<Kind, IsWhole, All>(matrix, top + Row, left)...};
        if constexpr (Transposes) {
            transpose(square, lanes);
        }
        float* const corner = target + (Transposes ? left * stride + top : top * stride + left);
        (All::write(corner + Row * stride, std::bit_cast<typename All::Floats>(square[Row])), ...);
    };
    for (std::int64_t top = 0; top < rows; top += All::count) {
        for (std::int64_t left = 0; left < columns; left += All::count) {
            if ((left + All::count) * word_width <= matrix.columns) {
                copy_square(top, left, std::true_type(), std::make_index_sequence<All::count>());
            } else {
                copy_square(top, left, std::false_type(), std::make_index_sequence<All::count>());
            }
        }
    }
}

/// `Pair` is the kind of word that pairs along the inner dimension of the factor as it is stored.
template <Word Pair, bool Transposes>
void lay_out(Instructions instructions, const MatrixView& factor, bool in_pairs, Scratch& words) {
    const auto stored = Transposes ? factor.transposed() : factor;
    run_with(instructions, [&](auto lanes) {
        if (in_pairs) {
            copy_words<Pair, Transposes>(stored, words, lanes);
        } else if (stored.array.is_bfloat16) {
            copy_words<Word::widened, Transposes>(stored, words, lanes);
        } else {
            copy_words<Word::float32, Transposes>(stored, words, lanes);
        }
    });
}

} // namespace

void lay_out_left(Instructions instructions, const MatrixView& factor, bool in_pairs, Scratch& words) {
    factor.by_columns ? lay_out<Word::pair_in_column, true>(instructions, factor, in_pairs, words)
                      : lay_out<Word::pair_in_row, false>(instructions, factor, in_pairs, words);
}

void lay_out_right(Instructions instructions, const MatrixView& factor, bool in_pairs, Scratch& words) {
    factor.by_columns ? lay_out<Word::pair_in_row, true>(instructions, factor, in_pairs, words)
                      : lay_out<Word::pair_in_column, false>(instructions, factor, in_pairs, words);
}

} // namespace eigenscope::model::cpu
