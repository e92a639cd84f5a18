#include "core/analysis/quantised_rows.hpp"

#include "core/analysis/parallel.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace eigenscope::analysis {

namespace {

constexpr std::size_t byte_panel_rows = 32;
constexpr std::size_t byte_tile_queries = 8;

/// The products of a few queries with one panel.
struct ByteTile {
    std::array<const std::int8_t*, byte_tile_queries> queries;
    std::array<std::int32_t, byte_tile_queries> query_sums;
    const std::uint8_t* panel;
    std::size_t width;
    alignas(64) std::array<std::array<std::int32_t, byte_panel_rows>, byte_tile_queries> products;

    std::int32_t four_values(std::size_t query, std::size_t column) const {
        std::int32_t four = 0;
        std::memcpy(&four, queries[query] + column, sizeof(four));
        return four;
    }
};

void multiply_bytes_plainly(ByteTile& tile) {
    tile.products = {};
    for (std::size_t query = 0; query < byte_tile_queries; ++query) {
        for (std::size_t column = 0; column < tile.width; ++column) {
            const std::uint8_t* values = tile.panel + column / 4 * 4 * byte_panel_rows + column % 4;
            for (std::size_t row = 0; row < byte_panel_rows; ++row) {
                tile.products[query][row] += (values[4 * row] - 128) * tile.queries[query][column];
            }
        }
    }
}

#if defined(__x86_64__)
[[gnu::target("avx2")]] void multiply_bytes_with_avx2(ByteTile& tile) {
    for (std::size_t first = 0; first < byte_panel_rows; first += 8) {
        __m256i sums[byte_tile_queries] = {};
        for (std::size_t column = 0; column < tile.width; column += 4) {
            const auto* place = reinterpret_cast<const __m256i*>(tile.panel + column * byte_panel_rows + 4 * first);
            const __m256i values = _mm256_xor_si256(_mm256_loadu_si256(place), _mm256_set1_epi8(-128));
            // One factor must be unsigned. Moving its sign to the other keeps the sums of pairs within 16 bits.
            const __m256i sizes = _mm256_abs_epi8(values);
#pragma GCC unroll 8
            for (std::size_t query = 0; query < byte_tile_queries; ++query) {
                const __m256i other = _mm256_sign_epi8(_mm256_set1_epi32(tile.four_values(query, column)), values);
                sums[query] = _mm256_add_epi32(
                    sums[query], _mm256_madd_epi16(_mm256_maddubs_epi16(sizes, other), _mm256_set1_epi16(1)));
            }
        }
#pragma GCC unroll 8
        for (std::size_t query = 0; query < byte_tile_queries; ++query) {
            _mm256_store_si256(reinterpret_cast<__m256i*>(&tile.products[query][first]), sums[query]);
        }
    }
}

[[gnu::target("avx512f,avx512vnni")]] void multiply_bytes_with_vnni(ByteTile& tile) {
    __m512i sums[byte_tile_queries][2];
#pragma GCC unroll 8
    for (std::size_t query = 0; query < byte_tile_queries; ++query) {
        sums[query][0] = sums[query][1] = _mm512_set1_epi32(-128 * tile.query_sums[query]);
    }
    for (std::size_t column = 0; column < tile.width; column += 4) {
        const __m512i low = _mm512_loadu_si512(tile.panel + column * byte_panel_rows);
        const __m512i high = _mm512_loadu_si512(tile.panel + column * byte_panel_rows + 64);
#pragma GCC unroll 8
        for (std::size_t query = 0; query < byte_tile_queries; ++query) {
            const __m512i other = _mm512_set1_epi32(tile.four_values(query, column));
            sums[query][0] = _mm512_dpbusd_epi32(sums[query][0], low, other);
            sums[query][1] = _mm512_dpbusd_epi32(sums[query][1], high, other);
        }
    }
#pragma GCC unroll 8
    for (std::size_t query = 0; query < byte_tile_queries; ++query) {
        _mm512_store_si512(tile.products[query].data(), sums[query][0]);
        _mm512_store_si512(&tile.products[query][16], sums[query][1]);
    }
}
#endif

void multiply_bytes(ByteTile& tile) {
#if defined(__x86_64__)
    if (uses_avx2()) {
        (__builtin_cpu_supports("avx512vnni") ? multiply_bytes_with_vnni : multiply_bytes_with_avx2)(tile);
        return;
    }
#endif
    multiply_bytes_plainly(tile);
}

} // namespace

void QuantisedRows::clear() {
    scales_.clear();
    squared_norms_.clear();
    sums_.clear();
}

void QuantisedRows::add(std::span<const float> vector, std::span<const float> origin) {
    values_.resize(std::max(values_.size(), (size() + 1) * width_));
    std::int8_t* values = &values_[size() * width_];
    vectorised([&] {
        const float* own = vector.data();
        const float* centre = origin.data();
        const std::size_t columns = vector.size();
        std::int8_t* out = values;
        float largest = 1e-30F;
#pragma omp simd reduction(max : largest)
        for (std::size_t column = 0; column < columns; ++column) {
            const float size = std::abs(own[column] - centre[column]);
            largest = size > largest ? size : largest;
        }
        const float factor = 127 / largest;
        std::int32_t sum = 0;
        std::int32_t squares = 0;
#pragma omp simd reduction(+ : sum, squares)
        for (std::size_t column = 0; column < columns; ++column) {
            // The offset makes the value positive, so that cutting it off rounds it.
            const std::int32_t value =
                static_cast<std::int32_t>((own[column] - centre[column]) * factor + 128.5F) - 128;
            out[column] = static_cast<std::int8_t>(value);
            sum += value;
            squares += value * value;
        }
        scales_.push_back(1 / factor);
        squared_norms_.push_back(static_cast<float>(squares) / factor / factor);
        sums_.push_back(sum);
    });
}

QuantisedCell::QuantisedCell(const QuantisedRows& rows) : scales_(rows.scales_), squared_norms_(rows.squared_norms_) {
    scales_.resize((rows.size() + byte_panel_rows - 1) / byte_panel_rows * byte_panel_rows);
    squared_norms_.resize(stride());
    panels_.assign(stride() * rows.width_, 128);
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const std::size_t lane = row % byte_panel_rows;
        for (std::size_t column = 0; column < rows.width_; column += 4) {
            std::uint32_t four = 0;
            std::memcpy(&four, &rows.values_[row * rows.width_ + column], sizeof(four));
            four ^= 0x80808080U;
            std::memcpy(&panels_[(row - lane) * rows.width_ + column * byte_panel_rows + 4 * lane], &four,
                        sizeof(four));
        }
    }
}

void QuantisedCell::compare(const QuantisedRows& queries, std::vector<float>& distances) const {
    distances.resize(std::max(distances.size(), queries.size() * stride()));
    ByteTile tile{.width = queries.width_};
    for (std::size_t first_row = 0; first_row < stride(); first_row += byte_panel_rows) {
        tile.panel = &panels_[first_row * tile.width];
        for (std::size_t first = 0; first < queries.size(); first += byte_tile_queries) {
            for (std::size_t query = 0; query < byte_tile_queries; ++query) {
                const std::size_t own = std::min(first + query, queries.size() - 1);
                tile.queries[query] = &queries.values_[own * tile.width];
                tile.query_sums[query] = queries.sums_[own];
            }
            multiply_bytes(tile);
            vectorised([&] {
                const float* scales = &scales_[first_row];
                const float* norms = &squared_norms_[first_row];
                for (std::size_t query = first; query < std::min(first + byte_tile_queries, queries.size()); ++query) {
                    const std::int32_t* products = tile.products[query - first].data();
                    float* out = &distances[query * stride() + first_row];
                    const float twice_scale = 2 * queries.scales_[query];
                    const float norm = queries.squared_norms_[query];
#pragma omp simd
                    for (std::size_t row = 0; row < byte_panel_rows; ++row) {
                        out[row] =
                            std::abs(norm + norms[row] - twice_scale * scales[row] * static_cast<float>(products[row]));
                    }
                }
            });
        }
    }
}

} // namespace eigenscope::analysis
