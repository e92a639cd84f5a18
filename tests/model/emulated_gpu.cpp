#include "tests/model/emulated_gpu.hpp"

#include "core/model/kernels/gpu/arguments.hpp"

#include <ucontext.h>

#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <vector>

// Stand-ins for the CUDA keywords and built-ins that the kernels use.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#define __device__
#define __global__
#define __shared__ static
#define __launch_bounds__(threads)

namespace {

struct {
    unsigned x = 0;
} blockIdx, blockDim, threadIdx;

struct Fibres {
    ucontext_t scheduler{};
    std::vector<ucontext_t> threads;
    std::function<void()> kernel;
    unsigned ended = 0;
} fibres;

void __syncthreads() {
    ::swapcontext(&fibres.threads[threadIdx.x], &fibres.scheduler);
}

/// Every thread of the block must call it.
float __shfl_xor_sync(unsigned /*threads*/, float value, int distance) {
    static std::array<float, eigenscope::model::gpu::most_threads> offered;
    offered.at(threadIdx.x) = value;
    __syncthreads();
    const float taken = offered.at(threadIdx.x ^ distance);
    __syncthreads();
    return taken;
}

float __uint_as_float(unsigned bits) {
    return std::bit_cast<float>(bits);
}

unsigned __float_as_uint(float value) {
    return std::bit_cast<unsigned>(value);
}

} // namespace
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#include "core/model/kernels/gpu/kernels.cu"

namespace eigenscope::test {
namespace {

namespace gpu = model::gpu;

template <typename Arguments>
std::function<void(void*)> taking(void (*kernel)(Arguments)) {
    return [kernel](void* arguments) { kernel(*static_cast<Arguments*>(arguments)); };
}

constexpr std::size_t stack_bytes = 32768;

void start_fibre(ucontext_t& fibre, char* stack) {
    ::getcontext(&fibre);
    fibre.uc_stack = {.ss_sp = stack, .ss_size = stack_bytes};
    fibre.uc_link = &fibres.scheduler;
    ::makecontext(
        &fibre,
        [] {
            fibres.kernel();
            ++fibres.ended;
        },
        0);
}

/// Takes each thread to its next barrier in turn, until all have ended.
void run_block() {
    static const auto stacks = std::make_unique_for_overwrite<char[]>(gpu::most_threads * stack_bytes);
    for (std::size_t thread = 0; thread < blockDim.x; ++thread) {
        start_fibre(fibres.threads[thread], &stacks[thread * stack_bytes]);
    }
    for (fibres.ended = 0; fibres.ended == 0;) {
        for (threadIdx.x = 0; threadIdx.x < blockDim.x; ++threadIdx.x) {
            ::swapcontext(&fibres.scheduler, &fibres.threads[threadIdx.x]);
        }
    }
    TORCH_CHECK(fibres.ended == blockDim.x, "some threads of a block wait at a barrier that others never reach");
}

class EmulatedProgram : public gpu::Program {
public:
    void launch(const std::string& name, std::int64_t blocks, int threads, void* arguments) const override {
        static const std::map<std::string, std::function<void(void*)>> kernels = {
            {"norm_forward", taking(gpu::norm_forward)},   {"norm_backward", taking(gpu::norm_backward)},
            {"norm_sums", taking(gpu::norm_sums)},         {"gelu_forward", taking(gpu::gelu_forward)},
            {"gelu_backward", taking(gpu::gelu_backward)}, {"adamw", taking(gpu::adamw)}};
        TORCH_CHECK(blocks > 0 && threads > 0 && threads <= gpu::most_threads, "CUDA would refuse this launch");
        fibres.kernel = [&kernel = kernels.at(name), arguments] { kernel(arguments); };
        fibres.threads.resize(threads);
        blockDim.x = threads;
        for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x) {
            run_block();
        }
    }
};

} // namespace

const gpu::Program& emulated_gpu() {
    static const EmulatedProgram program;
    return program;
}

} // namespace eigenscope::test
