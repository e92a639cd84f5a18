#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace eigenscope {

/// Returns a GPU's free memory in bytes, or nothing if NVML is missing or does not report it. `uuid` is spelt as in
/// `nvidia-smi -L`, without its prefix. Unlike a CUDA query, this allocates no memory on the GPU.
std::optional<std::uint64_t> free_gpu_memory(const std::string& uuid);

} // namespace eigenscope
