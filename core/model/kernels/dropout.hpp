#pragma once

#include "core/model/compute.hpp"
#include "core/model/kernels/cpu/mask.hpp"

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <optional>

namespace eigenscope::model {

/// A mask for a GPU's kernel. The optional key is one random number on the device, which is mixed into the mask's seed.
struct KeyedMask {
    cpu::Mask mask;
    at::Tensor key;
};

/// One pass's dropout. On a CPU, each mask depends only on the seed and on how many masks came before it. With
/// `stream_dropout`, the masks are the device's next draws since `restart_dropout`.
class Dropout {
public:
    /// Without a seed it drops nothing.
    explicit Dropout(std::optional<std::uint64_t> seed = {}, const Compute& compute = {})
        : seed_(seed), from_stream_(compute.stream_dropout), device_(compute.device) {}

    bool is_on() const { return seed_.has_value(); }
    at::Tensor operator()(const at::Tensor& input, double rate);
    /// The next mask, for a CPU kernel that applies dropout itself.
    cpu::Mask next_mask(double rate);
    KeyedMask next_keyed_mask(double rate);

private:
    std::optional<std::uint64_t> seed_;
    bool from_stream_;
    at::Device device_;
    at::Tensor key_;
    std::uint64_t masks_drawn_ = 0;
};

/// With `stream_dropout`, restarts the device's random stream, which the process shares. A graph cannot do that itself.
void restart_dropout(std::uint64_t seed, const Compute& compute);

} // namespace eigenscope::model
