#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <span>
#include <string>

namespace eigenscope::model {

/// Where and how a model computes. Weights, layer norms, residual sums and the head are float32 in any case.
struct Compute {
    at::Device device = at::kCPU;
    /// Of the blocks' matrix products.
    at::ScalarType precision = at::kFloat;
    /// Whether float32 products go through oneDNN rather than LibTorch's default, MKL.
    bool onednn_products = false;
    /// A GPU is fastest with one padded attention call for all rows, a CPU with one exact call for each.
    bool padded_attention = false;
    /// Tokens in one pass without gradients.
    std::int64_t chunk_tokens = 1024;

    /// "cpu" or "cuda", and "fp32" or "bf16".
    std::string device_text() const;
    std::string precision_text() const;
    at::Tensor indices(std::span<const std::int64_t> values) const;
};

/// Resolves "auto". Throws InputError for an unknown name, and for "cuda" where there is no GPU.
Compute choose_compute(const std::string& device, const std::string& precision);

} // namespace eigenscope::model
