#include "core/store/checksum.hpp"

#include <zlib.h>

namespace eigenscope::store {

std::uint32_t checksum_of_bytes(std::span<const std::byte> bytes) {
    return ::crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

} // namespace eigenscope::store
