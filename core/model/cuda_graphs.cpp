// The only source that needs CUDA's headers. It links none of CUDA's libraries, so it is bound to no version.
#include "core/base/shared_library.hpp"
#include "core/model/graphs.hpp"

#include <ATen/DeviceAccelerator.h>
#include <ATen/core/CachingHostAllocator.h>
#include <ATen/cuda/CUDAGeneratorImpl.h>
#include <ATen/cuda/CUDAGraph.h>
#include <c10/core/StreamGuard.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/util/ScopeExit.h>
#include <torch/version.h>

namespace eigenscope::model {
namespace {

class Graph : public at::cuda::CUDAGraph {
public:
    void capture(at::MempoolId_t pool, const std::function<void()>& work) {
        capture_begin(pool, cudaStreamCaptureModeThreadLocal);
        std::exception_ptr failure;
        try {
            // In this mode LibTorch throws before it synchronises with the device, so the capture can still end
            // cleanly.
            auto& warnings = c10::cuda::warning_state();
            const auto restore = c10::make_scope_exit(
                [&warnings, mode = warnings.get_sync_debug_mode()] { warnings.set_sync_debug_mode(mode); });
            warnings.set_sync_debug_mode(c10::cuda::SyncDebugMode::L_ERROR);
            work();
        } catch (...) {
            failure = std::current_exception();
        }
        try {
            capture_end();
        } catch (const c10::Error&) {
            failure = failure ? failure : std::current_exception();
            abandon();
        }
        if (failure) {
            std::rethrow_exception(failure);
        }
    }

private:
    /// After a capture that CUDA has voided, LibTorch 2.10 and 2.11 leave the allocators and the random stream in
    /// capture mode, so that no ordinary update could follow. This resets them.
    void abandon() {
        if (graph_ != nullptr) {
            return;
        }
        c10::cuda::CUDACachingAllocator::endAllocateToPool(capture_dev_, mempool_id_);
        c10::cuda::CUDACachingAllocator::releasePool(capture_dev_, mempool_id_);
#if TORCH_VERSION_MINOR >= 11
        at::getHostAllocator(at::kCUDA)->end_allocate_to_pool(mempool_id_);
#endif
        for (const auto& [generator, draws] : captured_generator_states_) {
            generator->capturing_ = false;
        }
    }
};

/// Whether less memory is free than the allocator has cached, so that a capture might not fit. Only then is the cache
/// emptied, since that slows the next updates.
bool is_memory_tight(at::Device device) {
    const auto cached = at::accelerator::getDeviceStats(device.index()).reserved_bytes.front().current;
    std::size_t free_bytes = 0;
    std::size_t total_bytes = 0;
    SharedLibrary("libcuda.so.1").call("cuMemGetInfo_v2", &free_bytes, &total_bytes);
    return std::cmp_less(free_bytes, cached);
}

} // namespace

void* current_cuda_stream(at::Device device) {
    return c10::cuda::getCurrentCUDAStream(device.index()).stream();
}

Capture cuda_capture(at::Device device) {
    return [device, pool = at::cuda::graph_pool_handle()](const std::function<void()>& work) -> Replay {
        // The default stream cannot be captured. cuBLAS keeps a workspace for every other stream, so all graphs share
        // this one.
        static const auto stream = c10::cuda::getStreamFromPool(/*isHighPriority=*/false, device.index());
        const std::scoped_lock lock(capture_mutex());
        // Starting a capture resets the seed and offset that replays under way still read.
        c10::cuda::device_synchronize();
        // A graph's pool cannot take over what the allocator has cached, and nothing can be freed during a capture.
        if (is_memory_tight(device)) {
            at::accelerator::emptyCache();
        }
        const auto graph = std::make_shared<Graph>();
        {
            const c10::StreamGuard on_stream(stream.unwrap());
            graph->capture(pool, work);
        }
        c10::cuda::device_synchronize();
        return [graph] { graph->replay(); };
    };
}

} // namespace eigenscope::model
