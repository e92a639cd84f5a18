#pragma once

#include "core/base/error.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace eigenscope::model {

static_assert(std::endian::native == std::endian::little, "checkpoints are read as they lie, which is little-endian");

/// Reads through a file's bytes, and throws InputError rather than pass their end.
class ByteReader {
public:
    explicit ByteReader(std::string_view bytes, std::uint64_t start = 0) : rest_(bytes) { take(start); }

    std::string_view rest() const { return rest_; }

    std::string_view take(std::uint64_t count) {
        if (count > rest_.size()) {
            throw InputError("it ends too early");
        }
        const auto taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }

    template <typename Integer>
    Integer number() {
        std::array<char, sizeof(Integer)> bytes{};
        take(bytes.size()).copy(bytes.data(), bytes.size());
        return std::bit_cast<Integer>(bytes);
    }

    /// Returns the next line without its line feed.
    std::string_view line() {
        const auto text = take(rest_.find('\n'));
        take(1);
        return text;
    }

private:
    std::string_view rest_;
};

} // namespace eigenscope::model
