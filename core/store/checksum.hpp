#pragma once

#include <cstdint>
#include <span>

namespace eigenscope::store {

/// CRC-32, as zlib and Python's `zlib.crc32` give it.
std::uint32_t checksum_of_bytes(std::span<const std::byte> bytes);

template <typename Values>
std::uint32_t checksum_of(const Values& values) {
    return checksum_of_bytes(std::as_bytes(std::span(values)));
}

} // namespace eigenscope::store
