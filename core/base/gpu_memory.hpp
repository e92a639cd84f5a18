#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace eigenscope {

/// The bytes that no process holds on a GPU, whose UUID is spelt as in `nvidia-smi -L` but without its prefix. Unlike
/// CUDA, this takes no memory on the card. Nothing if NVIDIA's management library is missing or does not say.
std::optional<std::uint64_t> free_gpu_memory(const std::string& uuid);

} // namespace eigenscope
