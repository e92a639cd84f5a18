#include "core/model/graphs.hpp"

#include <ATen/ops/empty_like.h>

namespace eigenscope::model {

#ifndef EIGENSCOPE_CUDA_GRAPHS
Capture cuda_capture(at::Device /*device*/) {
    return {};
}

void* current_cuda_stream(at::Device /*device*/) {
    return nullptr;
}
#endif

at::Tensor FixedBuffers::fill(const at::Tensor& host) {
    if (next_ == buffers_.size()) {
        buffers_.push_back(at::empty_like(host, host.options().device(device_)));
    }
    const auto& buffer = buffers_[next_++];
    if (buffer.sizes() != host.sizes() || buffer.dtype() != host.dtype()) {
        throw std::logic_error("two batches of one size have inputs of different shapes");
    }
    return buffer.copy_(host, /*non_blocking=*/true);
}

} // namespace eigenscope::model
