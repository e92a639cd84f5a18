#pragma once

#include <span>
#include <vector>

namespace eigenscope::analysis {

/// Values at the nodes of a square lattice, row by row.
class Grid {
public:
    /// Vector loops may read this many values past the last row.
    static constexpr std::size_t slack = 32;

    Grid(std::size_t width, std::size_t height) : width_(width), height_(height), values_(width * height + slack) {}

    std::size_t width() const { return width_; }
    std::size_t height() const { return height_; }
    std::span<float> row(std::size_t y) { return {&values_[y * width_], width_}; }
    std::span<const float> row(std::size_t y) const { return {&values_[y * width_], width_}; }
    std::span<const float> values() const { return {values_.data(), width_ * height_}; }

private:
    std::size_t width_;
    std::size_t height_;
    std::vector<float> values_;
};

/// Adds factor × values + offset to `sums`.
inline void add_scaled(std::span<float> sums, const float* values, float factor, float offset = 0) {
#pragma omp simd
    for (std::size_t index = 0; index < sums.size(); ++index) {
        sums[index] += factor * values[index] + offset;
    }
}

/// Adds `weight` times the grid, convolved in both directions with a symmetric kernel. `taps` runs from its centre
/// outwards. Beyond its edges, the grid is 0.
void add_blurred(Grid& sums, const Grid& grid, std::span<const float> taps, float weight);

/// The mass of cubic B-splines on a grid of twice the spacing, whose node j lies at this one's node 2j − 2.
Grid coarsened(const Grid& fine);
/// The coefficients on the finer grid of that size that give the same spline.
Grid refined(const Grid& coarse, std::size_t width, std::size_t height);

} // namespace eigenscope::analysis
