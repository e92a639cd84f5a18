#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace eigenscope::analysis {

/// Rows laid out for taking their inner products with many others. Eigen fixes its vector instructions at compile
/// time; this chooses them at run time. `Real` is float or double.
template <typename Real>
class PackedRows {
public:
    /// `multiply` is fastest on blocks of this many other rows, which stay in the cache.
    static constexpr std::size_t block = 96;

    PackedRows(std::span<const Real* const> rows, std::size_t columns);

    /// The number of rows, rounded up to whole panels.
    std::size_t stride() const { return stride_; }
    /// Sets products[i * stride() + j] to others[i] · rows[j].
    void multiply(std::span<const Real* const> others, std::vector<Real>& products) const;

private:
    std::size_t columns_;
    std::size_t stride_;
    /// Panels of one cache line's worth of rows, each stored column by column.
    std::vector<Real> panels_;
};

} // namespace eigenscope::analysis
