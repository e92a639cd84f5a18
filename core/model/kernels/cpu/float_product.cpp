#include "core/model/kernels/cpu/float_product.hpp"

#include "core/model/kernels/cpu/array.hpp"
#include "core/model/kernels/cpu/strips.hpp"

#include <immintrin.h>
#include <omp.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace eigenscope::model::cpu {
namespace {

/// A tile's 12 sums leave four registers for the factors.
constexpr std::int64_t most_tile_rows = 6;
/// A block of the right factor, the next one and the rows of the result that they add to share the second-level cache.
constexpr std::int64_t block_columns = 256;
constexpr std::int64_t block_floats = std::int64_t{32} * 1024;
constexpr std::int64_t block_tiles = 64;
/// One cache line of the next block is prefetched per this many columns of a tile. More prefetching gains nothing.
constexpr std::int64_t columns_per_line = 8;

struct Range {
    std::int64_t first;
    std::int64_t end;

    std::int64_t size() const { return end - first; }
};

/// One of `parts` ranges of 0 to `total`, whose sizes differ by at most 1.
Range share_of(std::int64_t total, std::int64_t parts, std::int64_t part) {
    return {total * part / parts, total * (part + 1) / parts};
}

/// Brings a block into the second-level cache, a line at a time.
class Prefetcher {
public:
    Prefetcher() = default;
    explicit Prefetcher(const Strided<float>& block)
        : run_(block.values), runs_(block.column_stride == 1 ? block.rows : block.columns),
          length_(block.column_stride == 1 ? block.columns : block.rows),
          stride_(block.column_stride == 1 ? block.row_stride : block.column_stride) {}

    void ask_for_line() {
        if (runs_ > 0) {
            __builtin_prefetch(run_ + place_, /*rw=*/0, /*locality=*/2);
            place_ += line_floats;
            if (place_ >= length_) {
                place_ = 0;
                run_ += stride_;
                --runs_;
            }
        }
    }

private:
    static constexpr std::int64_t line_floats = 16;

    const float* run_ = nullptr;
    std::int64_t runs_ = 0;
    std::int64_t length_ = 0;
    std::int64_t stride_ = 0;
    std::int64_t place_ = 0;
};

/// Up to 6 rows and 16 columns of the result, over one block's columns of the factors.
struct Tile {
    /// The left factor, depth × rows.
    const float* left;
    const Strips::Column* right;
    std::int64_t depth;
    /// What the sums are added to: the bias with a stride of 0, the result so far, or null.
    const float* start;
    std::int64_t start_stride;
    float* result;
    std::int64_t stride;
    std::int64_t width;
};

/// Adds one column's products, and moves both factors on to the next.
template <int Rows>
[[gnu::target("avx2,fma")]] void add_column(__m256 (&sums)[Rows][2], const float*& left, const Strips::Column*& right) {
    const auto low = _mm256_load_ps(right->of_row.data());
    const auto high = _mm256_load_ps(&right->of_row[Strips::lanes]);
#pragma GCC unroll 6
    for (int row = 0; row < Rows; ++row) {
        const auto factor = _mm256_set1_ps(left[row]);
        sums[row][0] = _mm256_fmadd_ps(factor, low, sums[row][0]);
        sums[row][1] = _mm256_fmadd_ps(factor, high, sums[row][1]);
    }
    left += Rows;
    ++right;
}

template <int Rows>
[[gnu::target("avx2,fma"), gnu::flatten]] void multiply_tile(const Tile& tile, Prefetcher& next_block) {
    __m256 sums[Rows][2] = {};
    const auto* left = tile.left;
    const auto* right = tile.right;
    auto ahead = next_block;
    for (int row = 0; row < Rows; ++row) {
        __builtin_prefetch(tile.result + row * tile.stride, /*rw=*/1);
    }
    for (auto lines = tile.depth / columns_per_line; lines > 0; --lines) {
        ahead.ask_for_line();
#pragma GCC unroll 8
        for (int column = 0; column < columns_per_line; ++column) {
            add_column(sums, left, right);
        }
    }
    for (auto columns = tile.depth % columns_per_line; columns > 0; --columns) {
        add_column(sums, left, right);
    }
    next_block = ahead;

    // The tile is copied because the compiler must assume that storing a vector may change any of its members.
    const auto target = tile;
    if (target.width < Strips::height) {
        float spilled[Rows][Strips::height];
#pragma GCC unroll 6
        for (int row = 0; row < Rows; ++row) {
            _mm256_storeu_ps(spilled[row], sums[row][0]);
            _mm256_storeu_ps(spilled[row] + Strips::lanes, sums[row][1]);
        }
        for (int row = 0; row < Rows; ++row) {
            for (int column = 0; column < target.width; ++column) {
                const auto start = target.start != nullptr ? target.start[row * target.start_stride + column] : 0;
                target.result[row * target.stride + column] = spilled[row][column] + start;
            }
        }
        return;
    }
#pragma GCC unroll 12
    for (int place = 0; place < 2 * Rows; ++place) {
        const auto row = place / 2;
        const auto first = place % 2 * Strips::lanes;
        auto sum = sums[row][place % 2];
        if (target.start != nullptr) {
            sum += _mm256_loadu_ps(target.start + row * target.start_stride + first);
        }
        _mm256_storeu_ps(target.result + row * target.stride + first, sum);
    }
}

constexpr std::array tile_of_rows = {&multiply_tile<1>, &multiply_tile<2>, &multiply_tile<3>,
                                     &multiply_tile<4>, &multiply_tile<5>, &multiply_tile<6>};

/// Cuts the result into tasks, each a group of tiles by a band of strips. A task adds up its sums one block at a time.
class Product {
public:
    Product(const Strided<float>& left, const Strided<float>& right, const float* bias, float* result)
        : left_(left), right_(right), bias_(bias), result_(result), tiles_(parts_in(left.rows, most_tile_rows)),
          strips_(parts_in(right.rows, Strips::height)),
          depth_(std::clamp<std::int64_t>(left.columns, 1, block_columns)),
          steps_(std::max<std::int64_t>(1, parts_in(left.columns, depth_))), groups_(parts_in(tiles_, block_tiles)),
          lefts_(std::make_unique_for_overwrite<float[]>(left.rows * left.columns)) {
        // Every thread gets the same number of tasks.
        const std::int64_t threads = omp_get_max_threads();
        const auto multiple = threads / std::gcd(threads, groups_);
        const auto fewest = parts_in(strips_, block_floats / (depth_ * Strips::height));
        bands_ = std::min(strips_, parts_in(fewest, multiple) * multiple);
        // The strips are allocated here, since an exception cannot leave a parallel region.
        for (std::int64_t thread = 0; thread < threads; ++thread) {
            rights_.emplace_back(parts_in(strips_, bands_), depth_);
        }
    }

    /// Every thread of an OpenMP team calls it, and they share the work.
    void run() {
#pragma omp for schedule(static)
        for (std::int64_t tile = 0; tile < tiles_; ++tile) {
            lay_out(share_of(left_.rows, tiles_, tile));
        }
        const auto tasks = share_of(groups_ * bands_, omp_get_num_threads(), omp_get_thread_num());
        auto& strips = rights_[omp_get_thread_num()];
        for (auto block = tasks.first * steps_; block < tasks.end * steps_; ++block) {
            strips.fill(right_of(block));
            multiply_block(block, strips,
                           block + 1 < tasks.end * steps_ ? Prefetcher(right_of(block + 1)) : Prefetcher());
        }
    }

private:
    void lay_out(Range rows) const {
        const auto left = left_.part(rows.first, rows.size(), 0, left_.columns);
        auto* target = lefts_.get() + rows.first * left.columns;
        for (std::int64_t column = 0; column < left.columns; ++column) {
            for (std::int64_t row = 0; row < left.rows; ++row) {
                *target++ = left.values[row * left.row_stride + column * left.column_stride];
            }
        }
    }

    Range rows_of(std::int64_t block) const {
        const auto band = share_of(strips_, bands_, block / steps_ % bands_);
        return {band.first * Strips::height, std::min(right_.rows, band.end * Strips::height)};
    }

    Range columns_of(std::int64_t block) const {
        return {block % steps_ * depth_, std::min(right_.columns, (block % steps_ + 1) * depth_)};
    }

    Strided<float> right_of(std::int64_t block) const {
        const auto rows = rows_of(block);
        const auto columns = columns_of(block);
        return right_.part(rows.first, rows.size(), columns.first, columns.size());
    }

    void multiply_block(std::int64_t block, const Strips& strips, Prefetcher next_block) const {
        const auto band = rows_of(block);
        const auto columns = columns_of(block);
        const auto group = share_of(tiles_, groups_, block / steps_ / bands_);
        for (auto index = group.first; index < group.end; ++index) {
            const auto rows = share_of(left_.rows, tiles_, index);
            for (auto first = band.first; first < band.end; first += Strips::height) {
                auto* result = result_ + rows.first * right_.rows + first;
                const auto* bias = bias_ != nullptr ? bias_ + first : nullptr;
                tile_of_rows[rows.size() - 1](
                    {.left = lefts_.get() + rows.first * left_.columns + columns.first * rows.size(),
                     .right = strips[(first - band.first) / Strips::height],
                     .depth = columns.size(),
                     .start = columns.first == 0 ? bias : result,
                     .start_stride = columns.first == 0 ? 0 : right_.rows,
                     .result = result,
                     .stride = right_.rows,
                     .width = band.end - first},
                    next_block);
            }
        }
    }

    Strided<float> left_;
    Strided<float> right_;
    const float* bias_;
    float* result_;
    std::int64_t tiles_;
    std::int64_t strips_;
    std::int64_t depth_;
    std::int64_t steps_;
    std::int64_t groups_;
    std::int64_t bands_;
    /// The whole left factor, tile by tile, and each thread's block of the right one.
    std::unique_ptr<float[]> lefts_;
    std::vector<Strips> rights_;
};

} // namespace

void multiply(const Strided<float>& left, const Strided<float>& right, const float* bias, float* result) {
    if (left.rows == 0 || right.rows == 0) {
        return;
    }
    Product product(left, right, bias, result);
#pragma omp parallel if (right.rows > Strips::height)
    product.run();
}

} // namespace eigenscope::model::cpu
