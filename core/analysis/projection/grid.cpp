#include "core/analysis/projection/grid.hpp"

#include "core/analysis/parallel.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace eigenscope::analysis {

namespace {

/// A cubic B-spline is the sum of five of half its width, with these weights.
constexpr std::array<float, 5> subdivision{0.125F, 0.5F, 0.75F, 0.5F, 0.125F};

constexpr std::size_t blur_block = Grid::slack;

/// Sets out[x] to the sum of taps[k] × lines[k][x]. The lines and `out` must have room for whole blocks.
void weigh_lines(std::span<const float* const> lines, const float* taps, std::size_t width, float* out) {
    for (std::size_t x = 0; x < width; x += blur_block) {
        FloatLanes sums[4] = {};
        for (std::size_t line = 0; line < lines.size(); ++line) {
#pragma GCC unroll 4
            for (std::size_t part = 0; part < 4; ++part) {
                FloatLanes values;
                std::memcpy(&values, lines[line] + x + part * float_lanes, sizeof(values));
                sums[part] += taps[line] * values;
            }
        }
#pragma GCC unroll 4
        for (std::size_t part = 0; part < 4; ++part) {
            const FloatLanes sum = sums[part];
            std::memcpy(out + x + part * float_lanes, &sum, sizeof(sum));
        }
    }
}

} // namespace

void add_blurred(Grid& sums, const Grid& grid, std::span<const float> taps, float weight) {
    const std::size_t radius = taps.size() - 1;
    std::vector<float> kernel(taps.rbegin(), taps.rend());
    kernel.insert(kernel.end(), taps.begin() + 1, taps.end());
    parallel_ranges(grid.height(), 64, [&](std::size_t first, std::size_t last) {
        vectorised([&] {
            std::vector<float> column_sums(grid.width() + 2 * radius + blur_block);
            std::vector<float> blurred(grid.width() + blur_block);
            std::vector<const float*> shifted(kernel.size());
            for (std::size_t tap = 0; tap < kernel.size(); ++tap) {
                shifted[tap] = &column_sums[tap];
            }
            std::vector<const float*> rows;
            for (std::size_t y = first; y < last; ++y) {
                const std::size_t lowest = y - std::min(y, radius);
                rows.clear();
                for (std::size_t row = lowest; row < std::min(y + radius + 1, grid.height()); ++row) {
                    rows.push_back(grid.row(row).data());
                }
                weigh_lines(rows, &kernel[lowest + radius - y], grid.width(), &column_sums[radius]);
                std::fill_n(&column_sums[radius + grid.width()], blur_block, 0);
                weigh_lines(shifted, kernel.data(), grid.width(), blurred.data());
                add_scaled(sums.row(y), blurred.data(), weight);
            }
        });
    });
}

Grid coarsened(const Grid& fine) {
    Grid coarse(fine.width() / 2 + 3, fine.height() / 2 + 3);
    // Its place x + 4 holds the fine column x.
    std::vector<float> line(2 * coarse.width() + 4);
    vectorised([&] {
        for (std::size_t y = 0; y < coarse.height(); ++y) {
            std::ranges::fill(line, 0);
            for (std::size_t tap = 0; tap < subdivision.size(); ++tap) {
                if (2 * y + tap >= 4 && 2 * y + tap - 4 < fine.height()) {
                    add_scaled({&line[4], fine.width()}, fine.row(2 * y + tap - 4).data(), subdivision[tap]);
                }
            }
            const std::span<float> out = coarse.row(y);
            const float* in = line.data();
#pragma omp simd
            for (std::size_t x = 0; x < out.size(); ++x) {
                out[x] = subdivision[0] * (in[2 * x] + in[2 * x + 4]) +
                         subdivision[1] * (in[2 * x + 1] + in[2 * x + 3]) + subdivision[2] * in[2 * x + 2];
            }
        }
    });
    return coarse;
}

Grid refined(const Grid& coarse, std::size_t width, std::size_t height) {
    Grid fine(width, height);
    std::vector<float> line(coarse.width());
    std::vector<float> doubled(width + 1);
    vectorised([&] {
        for (std::size_t y = 0; y < height; ++y) {
            std::ranges::fill(line, 0);
            for (std::size_t tap = y % 2; tap < subdivision.size(); tap += 2) {
                add_scaled(line, coarse.row((y + 4 - tap) / 2).data(), subdivision[tap]);
            }
            const float* in = line.data();
            float* out = doubled.data();
#pragma omp simd
            for (std::size_t x = 0; x < (width + 1) / 2; ++x) {
                out[2 * x] = subdivision[0] * (in[x] + in[x + 2]) + subdivision[2] * in[x + 1];
                out[2 * x + 1] = subdivision[1] * (in[x + 1] + in[x + 2]);
            }
            std::copy_n(doubled.begin(), width, fine.row(y).begin());
        }
    });
    return fine;
}

} // namespace eigenscope::analysis
