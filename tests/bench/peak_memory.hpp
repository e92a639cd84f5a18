#pragma once

#include <cstdint>
#include <fstream>
#include <string>

namespace eigenscope {

/// The peak resident memory in bytes. Unlike getrusage, this does not count what the parent process held.
inline std::uint64_t peak_memory() {
    std::ifstream status("/proc/self/status");
    std::uint64_t kilobytes = 0;
    for (std::string word; status >> word && word != "VmHWM:";) {
    }
    status >> kilobytes;
    return kilobytes * 1024;
}

} // namespace eigenscope
