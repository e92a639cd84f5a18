#include "core/model/hardware.hpp"

#include "core/base/gpu_memory.hpp"
#include "core/base/strings.hpp"
#include "core/model/kernels/cpu/instructions.hpp"
#include "core/model/nvidia_driver.hpp"

#include <ATen/Context.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <memory>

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

} // namespace

std::string device_name(c10::Device device) {
    return device.is_cpu() ? processor_fact("model name") : nvidia_driver().value().gpus.at(device.index()).name;
}

std::uint64_t memory_of(c10::Device device) {
    return device.is_cpu() ? static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE)
                           : nvidia_driver().value().gpus.at(device.index()).memory_bytes;
}

int emptiest_gpu() {
    static const int index = [] {
        const auto& gpus = nvidia_driver().value().gpus;
        const auto free_on = [](const Gpu& gpu) {
            return gpu.mode == spec::ComputeMode::prohibited ? 0 : free_gpu_memory(gpu.uuid).value_or(gpu.memory_bytes);
        };
        return static_cast<int>(std::ranges::max_element(gpus, {}, free_on) - gpus.begin());
    }();
    return index;
}

void make_deterministic(bool deterministic) {
    // cuBLAS needs this setting before its first call. It costs a few megabytes.
    ::setenv("CUBLAS_WORKSPACE_CONFIG", ":4096:8", /*replace=*/0);
    at::globalContext().setDeterministicAlgorithms(deterministic, /*warn_only=*/false);
    // Filling every new tensor is slow, and serves only to find bugs.
    at::globalContext().setDeterministicFillUninitializedMemory(false);
}

bool has_bfloat16(c10::Device device) {
    if (device.is_cpu()) {
        return at::hasMKLDNN() && cpu::widest_instructions() == cpu::Instructions::avx512_bf16;
    }
    return nvidia_driver().value().gpus.at(device.index()).has_bfloat16();
}

bool prefers_tiled_products() {
    return at::hasMKLDNN() && processor_fact("vendor_id") != "GenuineIntel" &&
           cpu::widest_instructions() >= cpu::Instructions::avx2;
}

void keep_freed_memory() {
#ifdef __GLIBC__
    ::mallopt(M_MMAP_MAX, 0);
    ::mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
#endif
}

void ask_for_huge_pages(void* start, std::size_t bytes) {
    constexpr std::size_t huge_page = 2 << 20;
    if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
        ::madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
    }
}

void reserve_huge_pages(std::size_t bytes) {
    // The heap keeps the freed block, and the system keeps the advice on it. A block near 2 GB would be handed back.
    bytes = std::min<std::size_t>(bytes, 1'500'000'000);
    if (const std::unique_ptr<char[]> block{new (std::nothrow) char[bytes]}) {
        ask_for_huge_pages(block.get(), bytes);
    }
}

void keep_few_kernels() {
    // The second variable sizes the cache that LibTorch puts in front of oneDNN's.
    for (const char* capacity : {"ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"}) {
        ::setenv(capacity, "32", /*replace=*/0);
    }
}

} // namespace eigenscope::model
