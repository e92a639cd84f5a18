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

} // namespace eigenscope
