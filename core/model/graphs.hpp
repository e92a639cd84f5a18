#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace eigenscope::model {

/// Does the captured operators again, with the same numbers and on the same memory, whatever that holds by then.
using Replay = std::function<void()>;

/// Captures `work`, which then has changed no value yet, or throws. One Capture's graphs share their memory, so what
/// one of them makes must be read before another is replayed.
using Capture = std::function<Replay(const std::function<void()>& work)>;

/// Null unless this program was built against LibTorch's CUDA build.
Capture cuda_capture(at::Device device);

/// LibTorch's current stream as CUDA knows it. A build without graphs keeps to the default stream, which is null.
void* current_cuda_stream(at::Device device);

/// Held during a capture, which another thread's calls to the device could spoil.
inline std::mutex& capture_mutex() {
    static std::mutex mutex;
    return mutex;
}

/// Where the inputs of all batches of one size go, so that a graph finds them.
class FixedBuffers {
public:
    explicit FixedBuffers(at::Device device) : device_(device) {}

    /// Before each batch, whose uploads must have the order and the shapes of the last one's.
    void rewind() { next_ = 0; }
    /// Copies it into the next buffer, without waiting, and returns that.
    at::Tensor fill(const at::Tensor& host);

private:
    at::Device device_;
    std::vector<at::Tensor> buffers_;
    std::size_t next_ = 0;
};

} // namespace eigenscope::model
