#include "core/model/kernels/cpu/gate.hpp"

#include "core/model/kernels/cpu/distributions.hpp"
#include "core/model/kernels/cpu/loops.hpp"

namespace eigenscope::model::cpu {

namespace {

/// Where a vector lies in the gate's array, in the factor's and in the result.
struct Places {
    std::int64_t gate;
    std::int64_t factor;
    std::int64_t result;
};

/// Calls `visit(lanes, places, x, distribution)` for each vector x of the gate. Either activation is x times a
/// cumulative distribution.
template <typename Visit>
void for_each_gated(const Gate& gate, Array gates, const Visit& visit) {
    for_each_row(gate.instructions, gate.rows, [=](std::int64_t row, auto all) {
        const auto start = row * gate.width * (gate.is_joint ? 2 : 1);
        all.for_each(gate.width, [&](auto lanes, std::int64_t column) {
            const Places places{start + column, start + column + (gate.is_joint ? gate.width : 0),
                                row * gate.width + column};
            const auto x = lanes.read(gates, places.gate);
            visit(lanes, places, x, gate.is_silu ? logistic_at(x) : normal_at(x));
        });
    });
}

} // namespace

void Gate::forward(const Halves& inputs, Array output) const {
    for_each_gated(*this, inputs.gate, [=](auto lanes, const Places& at, const auto& x, const auto& distribution) {
        lanes.write(output, at.result, lanes.read(inputs.factor, at.factor) * x * distribution.cumulative);
    });
}

void Gate::backward(const Halves& inputs, Array gradient, const Halves& gradients) const {
    for_each_gated(*this, inputs.gate, [=](auto lanes, const Places& at, const auto& x, const auto& distribution) {
        const auto slope = lanes.read(gradient, at.result);
        const auto factor = lanes.read(inputs.factor, at.factor);
        lanes.write(gradients.gate, at.gate, slope * factor * (distribution.cumulative + x * distribution.density));
        lanes.write(gradients.factor, at.factor, slope * x * distribution.cumulative);
    });
}

} // namespace eigenscope::model::cpu
