#pragma once

#include "core/model/compute.hpp"
#include "core/model/kernels/cpu/mask.hpp"

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <optional>

namespace eigenscope::model {

/// A mask for a GPU's kernel. If there is a key, which is one draw on the device, it changes the mask's seed.
struct KeyedMask {
    cpu::Mask mask;
    at::Tensor key;
};

/// One pass's dropout. A CPU's masks each depend on the seed and on how many came before, whatever the number of
/// threads. With `stream_dropout` they are the next draws since `restart_dropout`.
class Dropout {
public:
    /// Without a seed it drops nothing.
    explicit Dropout(std::optional<std::uint64_t> seed = {}, const Compute& compute = {})
        : seed_(seed), from_stream_(compute.stream_dropout), device_(compute.device) {}

    bool is_on() const { return seed_.has_value(); }
    at::Tensor operator()(const at::Tensor& input, double rate);
    /// For a CPU kernel that drops values itself.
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
