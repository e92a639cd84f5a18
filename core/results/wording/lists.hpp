#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace eigenscope::results {

/// Joins the words as "a, b and c", and drops repeated and empty ones.
std::string listed(const std::vector<std::string>& words, std::string_view conjunction);

/// Returns a phrase such as "layer 6" or "layers 1, 2 and 4 to 6". `layers` must be in ascending order.
std::string layers_words(const std::vector<int>& layers);

} // namespace eigenscope::results
