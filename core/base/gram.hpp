#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace eigenscope {

/// Fills `gram` (rows × rows) with the dot products of the rows in `values`, so that a GPU can do that part of a
/// measure. If the function is empty, the measure computes the Gram matrix itself.
using FormGram = std::function<void(std::span<const double> values, std::size_t rows, std::span<double> gram)>;

} // namespace eigenscope
