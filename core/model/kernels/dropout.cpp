#include "core/model/kernels/dropout.hpp"

#include "core/base/random.hpp"

#include <ATen/Context.h>
#include <ATen/ops/dropout.h>
#include <ATen/ops/empty.h>

#include <array>
#include <mutex>
#include <span>

namespace eigenscope::model {
namespace {

/// 0 with the probability `rate`, and else 1 / (1 − rate). LibTorch's generator is too slow for this on a CPU.
at::Tensor dropout_factors(at::IntArrayRef shape, double rate, std::uint64_t seed) {
    const auto threshold = static_cast<std::uint32_t>(rate * 0x1p32);
    const std::array<float, 2> factor_if_kept = {0, static_cast<float>(1 / (1 - rate))};
    auto factors = at::empty(shape);
    Random random(seed);
    // Each draw serves two elements.
    std::uint64_t bits = 0;
    for (std::size_t index = 0; float& factor : std::span(factors.mutable_data_ptr<float>(), factors.numel())) {
        bits = index++ % 2 == 0 ? random.next() : bits >> 32;
        factor = factor_if_kept[static_cast<std::uint32_t>(bits) >= threshold];
    }
    return factors;
}

} // namespace

Dropout::Dropout(std::optional<std::uint64_t> seed, at::Device device) : seed_(seed) {
    if (seed && !device.is_cpu()) {
        auto generator = at::globalContext().defaultGenerator(device);
        const std::scoped_lock lock(generator.mutex());
        generator.set_current_seed(*seed);
    }
}

at::Tensor Dropout::operator()(const at::Tensor& input, double rate) {
    if (!seed_ || rate == 0) {
        return input;
    }
    if (!input.is_cpu()) {
        return at::dropout(input, rate, /*train=*/true);
    }
    return input.mul(dropout_factors(input.sizes(), rate, derive_seed(*seed_, "mask", masks_drawn_++)));
}

} // namespace eigenscope::model
