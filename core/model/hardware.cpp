#include "core/model/hardware.hpp"

#include "core/base/strings.hpp"

#include <ATen/Context.h>
#include <ATen/cpu/Utils.h>
#include <dlfcn.h>
#include <malloc.h>

#include <array>
#include <fstream>
#include <limits>

namespace eigenscope::model {
namespace {

std::string processor_fact(std::string_view key) {
    std::ifstream facts("/proc/cpuinfo");
    for (std::string line; std::getline(facts, line);) {
        if (line.starts_with(key)) {
            return std::string(trimmed(std::string_view(line).substr(line.find(':') + 1)));
        }
    }
    return "unknown";
}

/// Looked up at run time, so that one binary builds and runs with and without CUDA. Null if there is no driver.
template <typename Function>
Function* cuda_driver_function(const char* name) {
    static void* const driver = ::dlopen("libcuda.so.1", RTLD_LAZY);
    return driver == nullptr ? nullptr : reinterpret_cast<Function*>(::dlsym(driver, name));
}

} // namespace

std::string device_name(c10::Device device) {
    if (device.is_cpu()) {
        return processor_fact("model name");
    }
    std::array<char, 256> name{};
    auto* const get_name = cuda_driver_function<int(char*, int, int)>("cuDeviceGetName");
    return get_name != nullptr && get_name(name.data(), name.size() - 1, device.index()) == 0 ? name.data() : "GPU";
}

bool has_bfloat16(c10::Device device) {
    if (device.is_cpu()) {
        return at::hasMKLDNN() && at::cpu::is_avx512_bf16_supported();
    }
    constexpr int compute_capability_major = 75;
    constexpr int ampere = 8;
    int major = 0;
    auto* const get_attribute = cuda_driver_function<int(int*, int, int)>("cuDeviceGetAttribute");
    return get_attribute != nullptr && get_attribute(&major, compute_capability_major, device.index()) == 0 &&
           major >= ampere;
}

bool onednn_outruns_mkl() {
    return at::hasMKLDNN() && at::cpu::is_avx512_supported() && processor_fact("vendor_id") != "GenuineIntel";
}

void keep_freed_memory() {
#ifdef __GLIBC__
    constexpr int largest_threshold = 32 << 20;
    ::mallopt(M_MMAP_THRESHOLD, largest_threshold);
    ::mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
#endif
}

} // namespace eigenscope::model
