#pragma once

#include "core/model/kernels/cpu/product.hpp"

#include <array>
#include <memory>

namespace eigenscope::model::cpu {

/// A bfloat16 factor of a product, laid out as the instructions read it: panels of 32 rows, each a run of pairs of
/// columns. Past the matrix's edges it holds zeros.
class Panels {
public:
    /// The number of 32-bit lanes in a vector register.
    static constexpr std::int64_t lanes = 16;
    static constexpr std::int64_t height = 2 * lanes;

    /// The same two neighbouring columns of each of a panel's rows.
    struct alignas(64) Pairs {
        std::array<std::uint32_t, height> of_row;
    };

    /// A bit mask that selects the first `count` of 32 lanes.
    static constexpr std::uint32_t mask_of(std::int64_t count) {
        return (std::uint64_t{1} << std::clamp<std::int64_t>(count, 0, height)) - 1;
    }

    explicit Panels(const Strided<std::uint16_t>& matrix);

    /// Every thread of an OpenMP team calls it, and they share the work.
    void fill() const;

    std::int64_t rows() const { return matrix_.rows; }
    std::int64_t count() const { return count_; }
    /// The number of column pairs in a panel.
    std::int64_t depth() const { return depth_; }
    Pairs* operator[](std::int64_t panel) const { return pairs_.get() + panel * depth_; }

private:
    [[gnu::target("avx512bw")]] void fill_from_rows(std::int64_t top) const;
    [[gnu::target("avx512bw")]] void fill_from_columns(std::int64_t first_pair) const;

    Strided<std::uint16_t> matrix_;
    std::int64_t count_;
    std::int64_t depth_;
    std::unique_ptr<Pairs[]> pairs_;
};

} // namespace eigenscope::model::cpu
