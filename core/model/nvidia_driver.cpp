#include "core/model/nvidia_driver.hpp"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <array>

namespace eigenscope::model {
namespace {

/// Returns the driver's error code, which is 0 for success.
template <typename... Arguments>
int call_driver(void* library, const char* name, Arguments... arguments) {
    constexpr int not_found = 500;
    auto* const function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(library, name));
    return function != nullptr ? function(arguments...) : not_found;
}

Gpu describe_gpu(void* library, int index) {
    constexpr int major_attribute = 75;
    constexpr int minor_attribute = 76;
    int device = index;
    call_driver(library, "cuDeviceGet", &device, index);
    std::array<char, 256> name{"GPU"};
    call_driver(library, "cuDeviceGetName", name.data(), int{name.size() - 1}, device);
    std::array<unsigned char, 16> uuid{};
    call_driver(library, "cuDeviceGetUuid_v2", uuid.data(), device);
    Gpu gpu{.name = name.data(), .uuid = fmt::format("{:02x}", fmt::join(uuid, ""))};
    call_driver(library, "cuDeviceGetAttribute", &gpu.major, major_attribute, device);
    call_driver(library, "cuDeviceGetAttribute", &gpu.minor, minor_attribute, device);
    call_driver(library, "cuDeviceTotalMem_v2", &gpu.memory_bytes, device);
    return gpu;
}

std::optional<NvidiaDriver> ask_driver() {
    void* const library = ::dlopen("libcuda.so.1", RTLD_LAZY);
    if (library == nullptr) {
        return std::nullopt;
    }
    NvidiaDriver driver;
    call_driver(library, "cuDriverGetVersion", &driver.cuda_version);
    if (const int code = call_driver(library, "cuInit", 0U); code != 0) {
        const char* name = nullptr;
        call_driver(library, "cuGetErrorName", code, &name);
        driver.error = name != nullptr ? name : "error " + std::to_string(code);
        return driver;
    }
    int count = 0;
    call_driver(library, "cuDeviceGetCount", &count);
    for (int index = 0; index < count; ++index) {
        driver.gpus.push_back(describe_gpu(library, index));
    }
    return driver;
}

} // namespace

const std::optional<NvidiaDriver>& nvidia_driver() {
    static const auto driver = ask_driver();
    return driver;
}

} // namespace eigenscope::model
