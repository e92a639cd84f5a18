#include "core/model/kernels/cpu/panels.hpp"

#include <immintrin.h>

namespace eigenscope::model::cpu {
namespace {

/// Few columns are read at once, so that each is read as a stream.
constexpr std::int64_t pairs_at_once = 4;
/// The number of bfloat16 values in a cache line.
constexpr std::int64_t line = 32;

/// The permutation that takes lanes from two registers in turn, out of their lower halves or their upper ones.
template <typename Lane>
constexpr auto turns(bool upper) {
    constexpr int count = sizeof(__m512i) / sizeof(Lane);
    std::array<Lane, count> order{};
    for (int lane = 0; lane < count; ++lane) {
        order[lane] = (upper ? count / 2 : 0) + lane / 2 + lane % 2 * count;
    }
    return order;
}

template <typename Lane>
constexpr std::array turns_by_half = {turns<Lane>(false), turns<Lane>(true)};

/// Weights come from main memory, and the hardware's prefetching stops at every page boundary.
void prefetch(const std::uint16_t* values) {
    __builtin_prefetch(values, /*rw=*/0, /*locality=*/2);
}

} // namespace

Panels::Panels(const Strided<std::uint16_t>& matrix)
    : matrix_(matrix), count_(parts_in(matrix.rows, height)), depth_(parts_in(matrix.columns, 2)),
      pairs_(std::make_unique_for_overwrite<Pairs[]>(count_ * depth_)) {}

void Panels::fill() const {
    // Either way the matrix is read in the order of its memory.
    const bool by_rows = matrix_.column_stride == 1;
    const auto fill_from = by_rows ? &Panels::fill_from_rows : &Panels::fill_from_columns;
    const auto end = by_rows ? count_ * height : depth_;
    const auto step = by_rows ? lanes : pairs_at_once;
#pragma omp for schedule(static)
    for (std::int64_t first = 0; first < end; first += step) {
        (this->*fill_from)(first);
    }
}

void Panels::fill_from_rows(std::int64_t top) const {
    // Members are copied because the compiler must assume that storing a vector may change any of them.
    const auto matrix = matrix_;
    const auto depth = depth_;
    auto* target = (*this)[top / height];
    const auto* values = matrix.values + top * matrix.row_stride;
    for (std::int64_t first = 0; first < depth; first += lanes) {
        __m512i square[2][lanes];
#pragma GCC unroll 16
        for (std::int64_t row = 0; row < lanes; ++row) {
            const auto mask = top + row < matrix.rows ? mask_of(matrix.columns - 2 * first) : 0;
            square[0][row] = _mm512_maskz_loadu_epi16(mask, values + row * matrix.row_stride + 2 * first);
            prefetch(values + lanes * matrix.row_stride + (first + row) * line);
        }
        // Four perfect shuffles transpose 16 × 16 pairs.
#pragma GCC unroll 4
        for (int round = 0; round < 4; ++round) {
            const auto* from = square[round % 2];
#pragma GCC unroll 16
            for (int row = 0; row < lanes; ++row) {
                const auto order = _mm512_loadu_si512(turns_by_half<std::uint32_t>[row % 2].data());
                square[1 - round % 2][row] = _mm512_permutex2var_epi32(from[row / 2], order, from[(row + lanes) / 2]);
            }
        }
#pragma GCC unroll 16
        for (std::int64_t pair = 0; pair < lanes; ++pair) {
            if (first + pair < depth) {
                _mm512_store_si512(&target[first + pair].of_row[top % height], square[0][pair]);
            }
        }
    }
}

void Panels::fill_from_columns(std::int64_t first_pair) const {
    const auto stride = matrix_.column_stride;
    const auto* next = matrix_.values + 2 * (first_pair + pairs_at_once) * stride;
    for (std::int64_t panel = 0; panel < count_; ++panel) {
        const auto mask = mask_of(matrix_.rows - panel * height);
        for (auto pair = first_pair; pair < std::min(depth_, first_pair + pairs_at_once); ++pair) {
            const auto* values = matrix_.values + 2 * pair * stride + panel * height;
            const auto even = _mm512_maskz_loadu_epi16(mask, values);
            const auto odd = _mm512_maskz_loadu_epi16(2 * pair + 1 < matrix_.columns ? mask : 0, values + stride);
            for (int half = 0; half < 2; ++half, next += line) {
                const auto order = _mm512_loadu_si512(turns_by_half<std::uint16_t>[half].data());
                _mm512_store_si512(&(*this)[panel][pair].of_row[half * lanes],
                                   _mm512_permutex2var_epi16(even, order, odd));
                prefetch(next);
            }
        }
    }
}

} // namespace eigenscope::model::cpu
