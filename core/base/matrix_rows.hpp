#pragma once

#include "core/base/matrix.hpp"

#include <algorithm>

namespace eigenscope {

/// A copy of the rows at `positions`, in that order.
template <typename Positions>
Matrix rows_at(const Matrix& matrix, const Positions& positions) {
    Matrix picked(std::size(positions), matrix.columns);
    for (std::size_t row = 0; const auto position : positions) {
        std::ranges::copy(matrix.row(position), picked.row(row++).begin());
    }
    return picked;
}

/// The rows of `upper`, and then those of `lower`.
inline Matrix stacked(Matrix upper, const Matrix& lower) {
    upper.values.insert(upper.values.end(), lower.values.begin(), lower.values.end());
    upper.rows += lower.rows;
    upper.columns = std::max(upper.columns, lower.columns);
    return upper;
}

} // namespace eigenscope
