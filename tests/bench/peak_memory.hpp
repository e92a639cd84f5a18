#pragma once

#include <cstdint>
#include <fstream>
#include <string>

namespace eigenscope {

/// Resident bytes. Unlike getrusage, this does not count what the parent held when it started us.
inline std::uint64_t peak_memory() {
    std::ifstream status("/proc/self/status");
    std::uint64_t kilobytes = 0;
    for (std::string word; status >> word && word != "VmHWM:";) {
    }
    status >> kilobytes;
    return kilobytes * 1024;
}

} // namespace eigenscope
