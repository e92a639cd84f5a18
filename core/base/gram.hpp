#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace eigenscope {

/// Fills `gram`, rows × rows, with the products of the rows in `values`. It lets a GPU do that part of a measure; where
/// it is empty, the measure does so itself.
using FormGram = std::function<void(std::span<const double> values, std::size_t rows, std::span<double> gram)>;

} // namespace eigenscope
