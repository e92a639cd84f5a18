#pragma once

#include <cstdint>
#include <vector>

namespace eigenscope::spec {

/// One row as the model reads it, special tokens included and without padding.
struct Tokens {
    std::vector<std::int32_t> ids;
    /// One token type for each id.
    std::vector<std::uint8_t> type_ids;

    bool operator==(const Tokens&) const = default;
};

} // namespace eigenscope::spec
