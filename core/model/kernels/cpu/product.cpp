#include "core/model/kernels/cpu/product.hpp"

#include "core/model/kernels/cpu/panels.hpp"

#include <immintrin.h>

namespace eigenscope::model::cpu {
namespace {

constexpr auto lanes = Panels::lanes;
/// A tile's 16 sums stay in registers from the first column to the last.
constexpr std::int64_t tile_rows = 8;
constexpr std::int64_t pairs_ahead = 16;
/// Half of a core's second-level cache.
constexpr std::int64_t cached_bytes = std::int64_t{512} * 1024;

using RowSums = __m512[2];

[[gnu::target("avx512bw,avx512bf16")]] void store(const RowSums& sums, std::uint32_t mask, Array result,
                                                  std::int64_t first) {
    if (result.is_bfloat16) {
        const auto rounded = reinterpret_cast<__m512i>(_mm512_cvtne2ps_pbh(sums[1], sums[0]));
        _mm512_mask_storeu_epi16(static_cast<std::uint16_t*>(result.data) + first, mask, rounded);
        return;
    }
    auto* values = static_cast<float*>(result.data) + first;
    if (mask == Panels::mask_of(Panels::height) && reinterpret_cast<std::uintptr_t>(values) % sizeof(__m512) == 0) {
        // A gradient is not read before the update's end, so it bypasses the caches, which saves fetching it first.
        _mm512_stream_ps(values, sums[0]);
        _mm512_stream_ps(values + lanes, sums[1]);
    } else {
        _mm512_mask_storeu_ps(values, mask, sums[0]);
        _mm512_mask_storeu_ps(values + lanes, mask >> lanes, sums[1]);
    }
}

/// Computes a tile of the result: the rows from `top` on, in the columns of one of the right factor's panels.
[[gnu::target("avx512bw,avx512bf16"), gnu::flatten]] void multiply_tile(const Panels& left, const Panels& right,
                                                                        const float* bias, Array result,
                                                                        std::int64_t top, std::int64_t panel) {
    const auto first = panel * Panels::height;
    const auto mask = Panels::mask_of(right.rows() - first);
    RowSums sums[tile_rows];
#pragma GCC unroll 8
    for (auto& row : sums) {
        row[0] = bias != nullptr ? _mm512_maskz_loadu_ps(mask, bias + first) : _mm512_setzero_ps();
        row[1] = bias != nullptr ? _mm512_maskz_loadu_ps(mask >> lanes, bias + first + lanes) : _mm512_setzero_ps();
    }
    const auto* lefts = left[top / Panels::height];
    const auto* rights = right[panel];
    const auto offset = top % Panels::height;
    for (std::int64_t pair = 0; pair < left.depth(); ++pair) {
        const auto low = reinterpret_cast<__m512bh>(_mm512_load_si512(rights[pair].of_row.data()));
        const auto high = reinterpret_cast<__m512bh>(_mm512_load_si512(&rights[pair].of_row[lanes]));
        __builtin_prefetch(rights[pair + pairs_ahead].of_row.data());
        __builtin_prefetch(&rights[pair + pairs_ahead].of_row[lanes]);
        __builtin_prefetch(&lefts[pair + pairs_ahead].of_row[offset]);
#pragma GCC unroll 8
        for (std::int64_t row = 0; row < tile_rows; ++row) {
            const auto factor = reinterpret_cast<__m512bh>(_mm512_set1_epi32(lefts[pair].of_row[offset + row]));
            sums[row][0] = _mm512_dpbf16_ps(sums[row][0], low, factor);
            sums[row][1] = _mm512_dpbf16_ps(sums[row][1], high, factor);
        }
    }
#pragma GCC unroll 8
    for (std::int64_t row = 0; row < tile_rows; ++row) {
        if (top + row < left.rows()) {
            store(sums[row], mask, result, (top + row) * right.rows() + first);
        }
    }
}

} // namespace

bool can_multiply() {
    return __builtin_cpu_supports("avx512bw") != 0 && __builtin_cpu_supports("avx512bf16") != 0;
}

void multiply(const Strided<std::uint16_t>& left, const Strided<std::uint16_t>& right, const float* bias,
              Array result) {
    const Panels lefts(left);
    const Panels rights(right);
    // A band of the right factor's panels stays in the cache while the left one's pass by.
    const auto bands = 1 + rights.count() * rights.depth() * std::int64_t{sizeof(Panels::Pairs)} / cached_bytes;
    const auto band = parts_in(rights.count(), bands);
    const auto blocks = lefts.count() * rights.count();
#pragma omp parallel if (blocks > 1)
    {
        lefts.fill();
        rights.fill();
#pragma omp for schedule(guided) nowait
        for (std::int64_t block = 0; block < blocks; ++block) {
            const auto first = block / (band * lefts.count()) * band;
            const auto width = std::min(band, rights.count() - first);
            const auto place = block - first * lefts.count();
            const auto top = place / width * Panels::height;
            for (auto row = top; row < std::min(top + Panels::height, left.rows); row += tile_rows) {
                multiply_tile(lefts, rights, bias, result, row, first + place % width);
            }
        }
        // Streamed stores are not ordered with the others.
        _mm_sfence();
    }
}

} // namespace eigenscope::model::cpu
