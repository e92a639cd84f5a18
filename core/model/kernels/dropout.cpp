#include "core/model/kernels/dropout.hpp"

#include "core/base/random.hpp"

#include <ATen/Context.h>
#include <ATen/ops/dropout.h>
#include <ATen/ops/empty.h>

#include <mutex>

namespace eigenscope::model {

void restart_dropout(std::uint64_t seed, const Compute& compute) {
    if (compute.stream_dropout) {
        auto generator = at::globalContext().defaultGenerator(compute.device);
        const std::scoped_lock lock(generator.mutex());
        generator.set_current_seed(seed);
    }
}

at::Tensor Dropout::operator()(const at::Tensor& input, double rate) {
    if (!seed_ || rate == 0) {
        return input;
    }
    if (from_stream_) {
        return at::dropout(input, rate, /*train=*/true);
    }
    // LibTorch's generator is too slow for this on a CPU.
    const auto factors = at::empty(input.sizes());
    next_mask(rate).draw(0, factors.numel(), factors.mutable_data_ptr<float>());
    return input.mul(factors);
}

cpu::Mask Dropout::next_mask(double rate) {
    return seed_ && rate > 0 ? cpu::Mask{derive_seed(*seed_, "mask", masks_drawn_++), rate} : cpu::Mask();
}

KeyedMask Dropout::next_keyed_mask(double rate) {
    if (!from_stream_ || !seed_ || rate == 0) {
        return {next_mask(rate), {}};
    }
    if (!key_.defined()) {
        key_ = at::empty({}, at::dtype(at::kLong).device(device_)).random_();
    }
    // A graph would keep this pass's seed for ever, so only the key may depend on it.
    return {{derive_seed(0, "mask", masks_drawn_++), rate}, key_};
}

} // namespace eigenscope::model
