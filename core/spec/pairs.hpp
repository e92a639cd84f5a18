#pragma once

// What an embedding model is trained on. A text is named by its position among the distinct training texts.

#include <cstdint>
#include <vector>

namespace eigenscope::spec {

/// A row's query or first text, or else a document or a row's second text.
enum class Side { first, second };

/// A query and one of its answers, or the two texts of a scored pair.
struct Pair {
    std::int64_t first = 0;
    std::int64_t second = 0;
    /// Hard negatives.
    std::vector<std::int64_t> negatives;

    bool operator==(const Pair&) const = default;
};

struct Pairs {
    std::vector<Pair> rows;
    /// Each text's class, if the pairs were drawn within classes. Texts of one class answer each other.
    std::vector<int> classes;
    /// The number of tokens that each text's prompt takes.
    std::vector<int> prompt_tokens;

    bool operator==(const Pairs&) const = default;
};

} // namespace eigenscope::spec
