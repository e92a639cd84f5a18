#include "core/model/kernels/cpu/product.hpp"

#include "core/model/kernels/cpu/distributions.hpp"
#include "core/model/kernels/cpu/factors.hpp"
#include "core/model/kernels/cpu/loops.hpp"

#include <ATen/native/CPUBlas.h>
#include <omp.h>

#include <numeric>

namespace eigenscope::model::cpu {

namespace {

/// The right factor is laid out this many columns at a time, which then stay in the cache for all rows.
constexpr std::int64_t panel_width = 64;
constexpr std::int64_t tallest_tile = 48;
/// A tile takes this many words of the inner dimension in one call.
constexpr std::int64_t deepest_call = 384;

/// The library compiles a kernel for each shape and keeps it, so tiles have one of nine heights.
std::int64_t tile_height(std::int64_t rows) {
    auto height = tallest_tile;
    while (height > rows && height > 6) {
        height /= 2;
    }
    return std::min(height, rows);
}

/// `left` and `panel` have the same type, and `sums` is float32.
void multiply_tile(const MatrixView& left, const Scratch& panel, const MatrixView& sums, bool adds) {
    const std::int64_t in_word = left.array.is_bfloat16 ? 2 : 1;
    for (std::int64_t first = 0; first < left.columns; first += deepest_call * in_word) {
        const auto call = [&]<typename Value>(const Value* right) {
            at::native::cpublas::brgemm(sums.rows, sums.columns, std::min(deepest_call * in_word, left.columns - first),
                                        left.stride, panel.stride(), sums.stride, adds || first > 0,
                                        static_cast<const Value*>(left.array.data) + first, right,
                                        static_cast<float*>(sums.array.data), /*is_vnni=*/in_word == 2);
        };
        const float* words = panel[first / in_word];
        in_word == 2 ? call(reinterpret_cast<const at::BFloat16*>(words)) : call(words);
    }
}

void store_tile(const Product& product, const Scratch& sums, std::int64_t first_column, const MatrixView& tile) {
    const float* bias = product.bias != nullptr ? product.bias + first_column : nullptr;
    const auto store = [&](const auto& finish) {
        run_with(product.instructions, [=, source = sums[0]](auto all) {
            for (std::int64_t row = 0; row < tile.rows; ++row) {
                all.for_each(tile.columns, [&](auto lanes, std::int64_t column) {
                    const auto values = lanes.read(source + row * panel_width + column);
                    lanes.write(tile.array, row * tile.stride + column, finish(lanes, values, column));
                });
            }
        });
    };
    if (product.applies_gelu) {
        store([=](auto lanes, auto values, std::int64_t column) {
            // A pass with gradients stores the product first, and both must give the same bits.
            const auto x = (tile.array.is_bfloat16 ? lanes.rounded(values) : values) + lanes.read(bias + column);
            return x * normal_at(x).cumulative;
        });
    } else {
        store([=](auto lanes, auto values, std::int64_t column) {
            return bias != nullptr ? values + lanes.read(bias + column) : values;
        });
    }
}

void prefetch(const MatrixView& stored) {
    const std::int64_t line_values = stored.array.is_bfloat16 ? 32 : 16;
    for (std::int64_t row = 0; row < stored.rows; ++row) {
        for (std::int64_t column = 0; column < stored.columns; column += line_values) {
            __builtin_prefetch(stored.array.from(row * stored.stride + column).data, /*rw=*/0, /*locality=*/2);
        }
    }
}

/// The first item and the length of one of `parts` nearly equal ranges, which start at multiples of `unit`.
std::pair<std::int64_t, std::int64_t> range_of(std::int64_t part, std::int64_t parts, std::int64_t total,
                                               std::int64_t unit) {
    const auto start = [&](std::int64_t own) { return std::min(total, own * parts_in(total, unit) / parts * unit); };
    return {start(part), start(part + 1) - start(part)};
}

} // namespace

void Product::on_this_thread() const {
    thread_local Scratch left_words;
    thread_local Scratch panel;
    thread_local Scratch sums;
    // Without the instructions, bfloat16 is widened. Its products are exact either way.
    const bool in_pairs = left.array.is_bfloat16 && right.array.is_bfloat16 && multiplies_bfloat16(instructions);
    auto rows = left;
    if (left.by_columns || left.array.is_bfloat16 != in_pairs || left.columns % padding_unit != 0) {
        lay_out_left(instructions, left, in_pairs, left_words);
        rows = {{left_words[0], in_pairs},
                left.rows,
                rounded_up(left.columns, padding_unit),
                left_words.stride() * (in_pairs ? 2 : 1)};
    }
    // In a short sentence's attention, further calls would cost more than the products.
    const bool is_one_tile = result.rows <= tallest_tile && std::max(left.columns, result.columns) <= panel_width;
    const auto panel_of = [](const MatrixView& matrix, std::int64_t first) {
        return matrix.some_columns(std::min(first, matrix.columns),
                                   std::clamp<std::int64_t>(matrix.columns - first, 0, panel_width));
    };
    for (std::int64_t column = 0; column < right.columns; column += panel_width) {
        lay_out_right(instructions, panel_of(right, column), in_pairs, panel);
        const auto following = panel_of(right, column + panel_width);
        const auto next = following.by_columns ? following.transposed() : following;
        for (std::int64_t row = 0, height = 0; row < result.rows; row += height) {
            height = is_one_tile ? result.rows : tile_height(result.rows - row);
            const auto tile = panel_of(result, column).some_rows(row, height);
            if (following.columns > 0) {
                // Each tile fetches its share of the next panel, which hides the wait for the weights.
                const auto first = next.rows * row / result.rows;
                prefetch(next.some_rows(first, next.rows * (row + height) / result.rows - first));
            }
            if (!result.array.is_bfloat16 && bias == nullptr) {
                multiply_tile(rows.some_rows(row, height), panel, tile, adds);
            } else {
                sums.resize(height, tile.columns);
                multiply_tile(rows.some_rows(row, height), panel, sums.view(), /*adds=*/false);
                store_tile(*this, sums, column, tile);
            }
        }
    }
}

void Product::on_all_threads() const {
    constexpr std::int64_t band_unit = 6;
    const std::int64_t threads = omp_get_max_threads();
    // Each band lays the right factor out again, and each strip the left one, if that is stored by columns.
    const auto strips = left.by_columns ? 1 : std::gcd(threads, parts_in(result.columns, panel_width));
    const auto bands = std::min(threads / strips, parts_in(result.rows, band_unit));
    for_each_task(Instructions::sse2, bands * strips, [&](std::int64_t task, auto /*lanes*/) {
        const auto [top, height] = range_of(task % bands, bands, result.rows, band_unit);
        const auto [first, width] = range_of(task / bands, strips, result.columns, panel_width);
        Product part = *this;
        part.left = left.some_rows(top, height);
        part.right = right.some_columns(first, width);
        part.result = result.some_rows(top, height).some_columns(first, width);
        part.bias = bias != nullptr ? bias + first : nullptr;
        part.on_this_thread();
    });
}

} // namespace eigenscope::model::cpu
