#include "core/model/kernels/gpu/program.hpp"

#include "core/model/graphs.hpp"
#include "core/model/nvidia_driver.hpp"

#include <ATen/detail/CUDAHooksInterface.h>
#include <fmt/format.h>

#include <array>
#include <map>
#include <mutex>

namespace eigenscope::resources {
extern const char* const gpu_arguments;
extern const char* const gpu_kernels;
} // namespace eigenscope::resources

namespace eigenscope::model::gpu {
namespace {

/// Returns machine code for the card, or an empty string if the kernels cannot be compiled.
std::string compile_for(const Gpu& gpu) {
    // LibTorch depends on the NVRTC of its own CUDA.
    const SharedLibrary nvrtc(fmt::format("libnvrtc.so.{}", at::detail::getCUDAHooks().versionCUDART() / 1000));
    const char* const header = "core/model/kernels/gpu/arguments.hpp";
    void* source = nullptr;
    if (nvrtc.call("nvrtcCreateProgram", &source, resources::gpu_kernels, "kernels.cu", 1, &resources::gpu_arguments,
                   &header) != 0) {
        return {};
    }
    const auto architecture = fmt::format("--gpu-architecture=sm_{}{}", gpu.major, gpu.minor);
    const std::array options = {architecture.c_str(), "--std=c++17"};
    std::string code;
    if (std::size_t size = 0; nvrtc.call("nvrtcCompileProgram", source, int{options.size()}, options.data()) == 0 &&
                              nvrtc.call("nvrtcGetCUBINSize", source, &size) == 0) {
        code.resize(size);
        nvrtc.call("nvrtcGetCUBIN", source, code.data());
    }
    nvrtc.call("nvrtcDestroyProgram", &source);
    return code;
}

template <typename... Arguments>
void call_driver(const char* name, Arguments... arguments) {
    if (const int code = cuda_library().call(name, arguments...); code != 0) {
        // The message is worded as LibTorch's are, so that a full or busy card is recognised from the same text.
        const char* text = "unknown error";
        cuda_library().call("cuGetErrorString", code, &text);
        TORCH_CHECK(false, "CUDA error: ", text, " (in ", name, ")");
    }
}

class CudaProgram : public Program {
public:
    CudaProgram(c10::Device device, const std::string& code) : device_(device) {
        int handle = 0;
        call_driver("cuDeviceGet", &handle, int{device.index()});
        call_driver("cuDevicePrimaryCtxRetain", &context_, handle);
        const ContextGuard guard(context_);
        call_driver("cuModuleLoadData", &module_, code.data());
    }

    void launch(const std::string& name, std::int64_t blocks, int threads, void* arguments) const override {
        const ContextGuard guard(context_);
        void* kernel = nullptr;
        call_driver("cuModuleGetFunction", &kernel, module_, name.c_str());
        call_driver("cuLaunchKernel", kernel, static_cast<unsigned>(blocks), 1U, 1U, static_cast<unsigned>(threads), 1U,
                    1U, /*shared_bytes=*/0U, current_cuda_stream(device_), &arguments, static_cast<void**>(nullptr));
    }

private:
    /// A thread has no context before its first call to CUDA's run time, or may have another card's.
    struct ContextGuard {
        explicit ContextGuard(void* context) { call_driver("cuCtxPushCurrent_v2", context); }
        ~ContextGuard() {
            void* context = nullptr;
            cuda_library().call("cuCtxPopCurrent_v2", &context);
        }
    };

    c10::Device device_;
    void* context_ = nullptr;
    void* module_ = nullptr;
};

} // namespace

const Program* program_for(c10::Device device) {
    static std::mutex mutex;
    static std::map<int, std::unique_ptr<Program>> programs;
    const std::scoped_lock lock(mutex);
    if (!programs.contains(device.index())) {
        const auto code = compile_for(nvidia_driver().value().gpus.at(device.index()));
        programs.emplace(device.index(), code.empty() ? nullptr : std::make_unique<CudaProgram>(device, code));
    }
    return programs.at(device.index()).get();
}

} // namespace eigenscope::model::gpu
