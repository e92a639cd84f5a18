#pragma once

#include "core/model/kernels/cpu/mask.hpp"

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <optional>

namespace eigenscope::model {

/// One pass's dropout. Each mask depends on the seed and on how many came before it, whatever the number of threads.
class Dropout {
public:
    /// Without a seed it drops nothing. On a GPU it restarts the device's random stream, which the process shares.
    Dropout(std::optional<std::uint64_t> seed, at::Device device);

    bool is_on() const { return seed_.has_value(); }
    at::Tensor operator()(const at::Tensor& input, double rate);
    /// For a CPU kernel that drops values itself.
    cpu::Mask next_mask(double rate);

private:
    std::optional<std::uint64_t> seed_;
    std::uint64_t masks_drawn_ = 0;
};

} // namespace eigenscope::model
