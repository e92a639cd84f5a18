#pragma once

#include <c10/core/Device.h>

#include <cstdint>
#include <string>

namespace eigenscope::model::gpu {

/// The kernels of kernels.cu, ready to run.
class Program {
public:
    virtual ~Program() = default;

    /// Queues the kernel of that name on LibTorch's current stream. `arguments` points to its one struct.
    virtual void launch(const std::string& name, std::int64_t blocks, int threads, void* arguments) const = 0;
};

/// Compiles the kernels for a GPU at the first call. Returns null if NVRTC is missing or does not know the card.
const Program* program_for(c10::Device device);

} // namespace eigenscope::model::gpu
