#include "core/model/nvidia_driver.hpp"

#include <fmt/ranges.h>

#include <array>
#include <span>

namespace eigenscope::model {
namespace {

std::string uuid_of(int device) {
    std::array<unsigned char, 16> bytes{};
    cuda_library().call("cuDeviceGetUuid_v2", bytes.data(), device);
    const auto part = [&](int first, int count) {
        return fmt::format("{:02x}", fmt::join(std::span(bytes).subspan(first, count), ""));
    };
    return fmt::format("{}-{}-{}-{}-{}", part(0, 4), part(4, 2), part(6, 2), part(8, 2), part(10, 6));
}

Gpu describe_gpu(int index) {
    constexpr int mode_attribute = 20;
    constexpr int major_attribute = 75;
    constexpr int minor_attribute = 76;
    const auto& library = cuda_library();
    int device = index;
    library.call("cuDeviceGet", &device, index);
    std::array<char, 256> name{"GPU"};
    library.call("cuDeviceGetName", name.data(), int{name.size() - 1}, device);
    Gpu gpu{.name = name.data(), .uuid = uuid_of(device)};
    library.call("cuDeviceGetAttribute", &gpu.major, major_attribute, device);
    library.call("cuDeviceGetAttribute", &gpu.minor, minor_attribute, device);
    library.call("cuDeviceGetAttribute", &gpu.mode, mode_attribute, device);
    library.call("cuDeviceTotalMem_v2", &gpu.memory_bytes, device);
    return gpu;
}

std::optional<NvidiaDriver> ask_driver() {
    const auto& library = cuda_library();
    if (!library) {
        return std::nullopt;
    }
    NvidiaDriver driver;
    library.call("cuDriverGetVersion", &driver.cuda_version);
    if (const int code = library.call("cuInit", 0U); code != 0) {
        const char* name = nullptr;
        library.call("cuGetErrorName", code, &name);
        driver.error = name != nullptr ? name : "error " + std::to_string(code);
        return driver;
    }
    int count = 0;
    library.call("cuDeviceGetCount", &count);
    for (int index = 0; index < count; ++index) {
        driver.gpus.push_back(describe_gpu(index));
    }
    return driver;
}

} // namespace

const SharedLibrary& cuda_library() {
    static const SharedLibrary library("libcuda.so.1");
    return library;
}

const std::optional<NvidiaDriver>& nvidia_driver() {
    static const auto driver = ask_driver();
    return driver;
}

} // namespace eigenscope::model
