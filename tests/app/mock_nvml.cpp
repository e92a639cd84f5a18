// Stands in for NVIDIA's libnvidia-ml.so.1. A card's free bytes are in the variable MOCK_FREE_GPU-<its UUID>.
#include <cstdint>
#include <cstdlib>
#include <string>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() {
    return 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, const char** device) {
    constexpr int not_found = 6;
    *device = std::getenv((std::string("MOCK_FREE_") + uuid).c_str());
    return *device != nullptr ? 0 : not_found;
}

int nvmlDeviceGetMemoryInfo(const char* device, std::uint64_t* total_free_used) {
    total_free_used[1] = std::strtoull(device, nullptr, 10);
    return 0;
}
}
// NOLINTEND(readability-identifier-naming)
