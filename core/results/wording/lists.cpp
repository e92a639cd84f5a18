#include "core/results/wording/lists.hpp"

#include "core/base/strings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace eigenscope::results {

std::string listed(const std::vector<std::string>& words, std::string_view conjunction) {
    std::vector<std::string> distinct;
    std::ranges::copy_if(words, std::back_inserter(distinct), [&](const std::string& word) {
        return !word.empty() && std::ranges::count(distinct, word) == 0;
    });
    return distinct.size() < 2
               ? join(distinct)
               : fmt::format("{} {} {}", join({distinct.begin(), distinct.end() - 1}), conjunction, distinct.back());
}

std::string layers_words(const std::vector<int>& layers) {
    std::vector<std::string> spans;
    for (std::size_t first = 0, last = 0; first < layers.size(); first = ++last) {
        while (last + 1 < layers.size() && layers[last + 1] == layers[last] + 1) {
            ++last;
        }
        // Two neighbours are named one by one.
        last = last == first + 1 ? first : last;
        spans.push_back(first == last ? std::to_string(layers[first])
                                      : fmt::format("{} to {}", layers[first], layers[last]));
    }
    return (layers.size() == 1 ? "layer " : "layers ") + listed(spans, "and");
}

} // namespace eigenscope::results
