#pragma once

#include "core/model/graphs.hpp"
#include "core/model/kernels/cpu/instructions.hpp"

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace eigenscope::model {

namespace gpu {
class Program;
}

/// Where and how a model computes. Weights, layer norms, residual sums and the head are float32 in any case.
struct Compute {
    at::Device device = at::kCPU;
    /// The precision of the blocks' matrix products.
    at::ScalarType precision = at::kFloat;
    /// Whether a CPU multiplies tile by tile with the instructions of `fused`, rather than by LibTorch's whole
    /// products.
    bool tiled_products = false;
    /// Whether bfloat16 factors are converted to float32 for the product, which is far faster on hardware without
    /// bfloat16.
    bool widened_products = false;
    /// A GPU is fastest with one padded attention call for all rows, a CPU with one exact call for each.
    bool padded_attention = false;
    /// Whether a GPU attends to the packed tokens, without padding, where the model allows it.
    bool flash_attention = false;
    /// If set, the CPU runs our fused kernels with these instructions, rather than one LibTorch operator at a time.
    std::optional<cpu::Instructions> fused;
    /// If set, a GPU runs our fused kernels.
    const gpu::Program* gpu_kernels = nullptr;
    /// The number of tokens in one pass without gradients.
    std::int64_t chunk_tokens = 1024;
    /// Whether dropout draws from the device's random stream. The masks then depend on the shapes, so batches get
    /// filler rows whether or not CUDA graphs are used.
    bool stream_dropout = false;
    /// Whether noise on the word vectors draws from that stream too, rather than on the host.
    bool stream_noise = false;
    /// The number of updates that may be queued before the host reads their losses.
    int updates_ahead = 0;
    /// If set, updates are replayed from graphs. Each run makes a Capture of its own.
    std::function<Capture()> new_capture;
    /// If set, uploads are copied into these buffers.
    FixedBuffers* buffers = nullptr;

    /// The device is "cpu" or "cuda", and the precision is "fp32" or "bf16".
    std::string device_text() const;
    std::string precision_text() const;
    /// Copies a tensor to the device without waiting for the copy to finish.
    at::Tensor upload(const at::Tensor& tensor) const;
    at::Tensor indices(std::span<const std::int64_t> values) const;
};

/// Throws InputError for an unknown name, and for "cuda" where there is no GPU. It leaves every GPU untouched.
void check_compute(const std::string& device, const std::string& precision);
/// Checks the names, and resolves "auto". Unless `card` is given, it takes the GPU that had the most free memory when
/// this process first asked.
Compute choose_compute(const std::string& device, const std::string& precision, std::optional<int> card = {});

} // namespace eigenscope::model
