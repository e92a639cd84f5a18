#include "core/base/gpu_memory.hpp"

#include "core/base/shared_library.hpp"

namespace eigenscope {

std::optional<std::uint64_t> free_gpu_memory(const std::string& uuid) {
    static const SharedLibrary nvml("libnvidia-ml.so.1");
    static const bool started = nvml.call("nvmlInit_v2") == 0;
    for (const auto* prefix : {"GPU-", "MIG-"}) {
        void* device = nullptr;
        struct {
            std::uint64_t total;
            std::uint64_t free;
            std::uint64_t used;
        } memory{};
        if (started && nvml.call("nvmlDeviceGetHandleByUUID", (prefix + uuid).c_str(), &device) == 0 &&
            nvml.call("nvmlDeviceGetMemoryInfo", device, &memory) == 0) {
            return memory.free;
        }
    }
    return std::nullopt;
}

} // namespace eigenscope
