#include "core/model/kernels/cpu/gate.hpp"

#include "core/model/kernels/cpu/distributions.hpp"

#include <vector>

namespace eigenscope::model::cpu {
namespace {

/// Calls `visit(distribution, row, gate's start, factor's start, scratch)` for each row, with room for three rows in
/// `scratch`. Either activation is x times a cumulative distribution.
template <typename Visit>
void for_each_gated_row(const Gate& gate, const Visit& visit) {
    for_each_group(gate.instructions, gate.rows, [&](std::int64_t /*group*/, std::int64_t first, std::int64_t end) {
        std::vector<float> scratch(3 * gate.width);
        for (auto row = first; row < end; ++row) {
            const auto start = row * gate.width * (gate.is_joint ? 2 : 1);
            const auto factor_start = start + (gate.is_joint ? gate.width : 0);
            if (gate.is_silu) {
                visit([](float x) { return logistic_at(x); }, row, start, factor_start, scratch.data());
            } else {
                visit([](float x) { return normal_at(x); }, row, start, factor_start, scratch.data());
            }
        }
    });
}

} // namespace

void Gate::forward(const Halves& inputs, Array output) const {
    for_each_gated_row(*this,
                       [&](auto at, std::int64_t row, std::int64_t start, std::int64_t factor_start, float* gates) {
                           float* factors = gates + width;
                           inputs.gate.read(start, width, gates);
                           inputs.factor.read(factor_start, width, factors);
#pragma omp simd
                           for (std::int64_t column = 0; column < width; ++column) {
                               factors[column] *= gates[column] * at(gates[column]).cumulative;
                           }
                           output.write(row * width, width, factors);
                       });
}

void Gate::backward(const Halves& inputs, Array gradient, const Halves& gradients) const {
    for_each_gated_row(
        *this, [&](auto at, std::int64_t row, std::int64_t start, std::int64_t factor_start, float* gates) {
            float* factors = gates + width;
            float* slopes = factors + width;
            inputs.gate.read(start, width, gates);
            inputs.factor.read(factor_start, width, factors);
            gradient.read(row * width, width, slopes);
#pragma omp simd
            for (std::int64_t column = 0; column < width; ++column) {
                const float x = gates[column];
                gates[column] = slopes[column] * factors[column] * (at(x).cumulative + x * at(x).density);
                factors[column] = slopes[column] * x * at(x).cumulative;
            }
            gradients.gate.write(start, width, gates);
            gradients.factor.write(factor_start, width, factors);
        });
}

} // namespace eigenscope::model::cpu
