#pragma once

#include "core/base/shared_library.hpp"
#include "core/spec/compute_mode.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace eigenscope::model {

struct Gpu {
    std::string name;
    /// The UUID as `nvidia-smi -L` prints it, without the prefix. A MIG instance has a UUID of its own.
    std::string uuid;
    /// The compute capability.
    int major = 0;
    int minor = 0;
    std::uint64_t memory_bytes = 0;
    spec::ComputeMode mode = spec::ComputeMode::shared;

    bool has_bfloat16() const { return major >= 8; }
};

/// What NVIDIA's driver says, whichever LibTorch is loaded.
struct NvidiaDriver {
    /// The newest CUDA version that the driver supports, as 1000 · major + 10 · minor.
    int cuda_version = 0;
    /// The name of the error that the driver gave on starting, or empty if there was none.
    std::string error;
    std::vector<Gpu> gpus;
};

const SharedLibrary& cuda_library();

/// Returns nothing if no driver is installed.
const std::optional<NvidiaDriver>& nvidia_driver();

} // namespace eigenscope::model
