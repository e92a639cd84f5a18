#include "core/analysis/packed_rows.hpp"

#include "core/analysis/parallel.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace eigenscope::analysis {
namespace {

template <typename Real>
constexpr std::size_t panel_rows = 64 / sizeof(Real);
/// Six rows by two vectors of sums leave AVX2 just enough registers for the operands.
constexpr std::size_t tile_rows = 6;

template <typename Real>
void multiply_tile(std::span<const Real* const> others, const Real* panel, std::size_t columns, Real* products,
                   std::size_t stride) {
    using Lanes [[gnu::vector_size(32)]] = Real;
    constexpr std::size_t half = panel_rows<Real> / 2;
    std::array<const Real*, tile_rows> rows{};
    for (std::size_t row = 0; row < tile_rows; ++row) {
        rows[row] = others[std::min(row, others.size() - 1)];
    }
    Lanes sums[tile_rows][2] = {};
    for (std::size_t column = 0; column < columns; ++column, panel += 2 * half) {
        Lanes low;
        Lanes high;
        std::memcpy(&low, panel, sizeof(Lanes));
        std::memcpy(&high, panel + half, sizeof(Lanes));
#pragma GCC unroll 6
        for (std::size_t row = 0; row < tile_rows; ++row) {
            sums[row][0] += low * rows[row][column];
            sums[row][1] += high * rows[row][column];
        }
    }
#pragma GCC unroll 6
    for (std::size_t row = 0; row < tile_rows; ++row) {
        const Lanes low = sums[row][0];
        const Lanes high = sums[row][1];
        if (row < others.size()) {
            std::memcpy(products + row * stride, &low, sizeof(Lanes));
            std::memcpy(products + row * stride + half, &high, sizeof(Lanes));
        }
    }
}

} // namespace

template <typename Real>
PackedRows<Real>::PackedRows(std::span<const Real* const> rows, std::size_t columns)
    : columns_(columns), stride_((rows.size() + panel_rows<Real> - 1) / panel_rows<Real> * panel_rows<Real>),
      panels_(stride_ * columns) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const std::size_t lane = row % panel_rows<Real>;
        Real* panel = panels_.data() + (row - lane) * columns;
        for (std::size_t column = 0; column < columns; ++column) {
            panel[column * panel_rows<Real> + lane] = rows[row][column];
        }
    }
}

template <typename Real>
void PackedRows<Real>::multiply(std::span<const Real* const> others, std::vector<Real>& products) const {
    products.resize(others.size() * stride_);
    vectorised([&] {
        for (std::size_t first = 0; first < stride_; first += panel_rows<Real>) {
            for (std::size_t other = 0; other < others.size(); other += tile_rows) {
                multiply_tile(others.subspan(other), panels_.data() + first * columns_, columns_,
                              &products[other * stride_ + first], stride_);
            }
        }
    });
}

template class PackedRows<float>;
template class PackedRows<double>;

} // namespace eigenscope::analysis
