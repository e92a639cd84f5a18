#include "core/model/weights.hpp"

#include "core/base/random.hpp"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/tensor.h>

namespace eigenscope::model {

const at::Tensor& Weight::value_in(at::ScalarType precision) const {
    if (precision == at::kFloat) {
        return value;
    }
    if (!rounded.defined()) {
        rounded = value.detach().to(precision);
    }
    return rounded;
}

void Weight::train_only_rows(std::vector<std::int64_t> rows) {
    live_rows = std::move(rows);
    live_index = at::tensor(live_rows, at::kLong).to(value.device());
    live_value = value.index_select(0, live_index);
}

void Weight::copy_live_rows_to_table() const {
    if (live_value.defined()) {
        const at::NoGradGuard no_gradients;
        value.index_copy_(0, live_index, live_value);
    }
}

void Weight::assign(const at::Tensor& values) const {
    const at::NoGradGuard no_gradients;
    value.copy_(values);
    if (rounded.defined()) {
        rounded.copy_(value);
    }
    if (live_value.defined()) {
        live_value.copy_(value.index_select(0, live_index));
    }
}

std::uint64_t bytes_of(const Weights& weights) {
    std::uint64_t bytes = 0;
    for (const auto& weight : weights) {
        bytes += weight.value.nbytes();
    }
    return bytes;
}

at::Tensor draw_normal(at::IntArrayRef shape, double deviation, std::uint64_t seed) {
    return at::empty(shape).normal_(0, deviation, at::detail::createCPUGenerator(seed));
}

at::Tensor draw_uniform(at::IntArrayRef shape, double bound, std::uint64_t seed) {
    return at::empty(shape).uniform_(-bound, bound, at::detail::createCPUGenerator(seed));
}

at::Tensor fresh_value(const Weight& weight, double deviation, std::uint64_t seed) {
    if (weight.is_matrix()) {
        return draw_normal(weight.shape, deviation, derive_seed(seed, weight.name));
    }
    return at::empty(weight.shape).fill_(weight.name.ends_with("bias") ? 0 : 1);
}

} // namespace eigenscope::model
