#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace eigenscope::model {

struct Gpu {
    std::string name;
    /// In hexadecimal. A MIG instance has its own.
    std::string uuid;
    /// The compute capability.
    int major = 0;
    int minor = 0;
    std::uint64_t memory_bytes = 0;

    bool has_bfloat16() const { return major >= 8; }
};

/// What NVIDIA's driver says, whichever LibTorch is loaded.
struct NvidiaDriver {
    /// The newest CUDA that it runs, as 1000 · major + 10 · minor.
    int cuda_version = 0;
    /// The name of the error that it gave on starting; empty if there was none.
    std::string error;
    std::vector<Gpu> gpus;
};

/// Loaded at run time, so that one binary builds and runs with and without CUDA. Empty if none is installed.
const std::optional<NvidiaDriver>& nvidia_driver();

} // namespace eigenscope::model
