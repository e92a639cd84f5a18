#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace eigenscope::results {

/// "a, b and c", each once.
std::string listed(const std::vector<std::string>& words, std::string_view conjunction);

/// "layer 6", "layers 1, 2 and 4 to 6". `layers` ascend.
std::string layers_words(const std::vector<int>& layers);

} // namespace eigenscope::results
