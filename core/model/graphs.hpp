#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace eigenscope::model {

/// Runs the captured operators again, with the same scalar arguments, on whatever the same memory now holds.
using Replay = std::function<void()>;

/// Captures `work` as a graph without running it, or throws. The graphs of one Capture share their memory, so one
/// graph's outputs must be read before another is replayed.
using Capture = std::function<Replay(const std::function<void()>& work)>;

/// Returns an empty function unless this program was built against LibTorch's CUDA build.
Capture cuda_capture(at::Device device);

/// LibTorch's current stream as CUDA knows it. A build without graphs keeps to the default stream, which is null.
void* current_cuda_stream(at::Device device);

/// This is held during a capture, which another thread's calls to the device could spoil.
inline std::mutex& capture_mutex() {
    static std::mutex mutex;
    return mutex;
}

/// The buffers for the inputs of all batches of one size, at fixed addresses that a graph can read.
class FixedBuffers {
public:
    explicit FixedBuffers(at::Device device) : device_(device) {}

    /// Call this before each batch. Every batch must upload tensors of the same shapes in the same order.
    void rewind() { next_ = 0; }
    /// Copies the tensor into the next buffer, without waiting, and returns that buffer.
    at::Tensor fill(const at::Tensor& host);

private:
    at::Device device_;
    std::vector<at::Tensor> buffers_;
    std::size_t next_ = 0;
};

} // namespace eigenscope::model
