#include "core/model/kernels/cpu/gelu.hpp"

#include "core/model/kernels/cpu/distributions.hpp"
#include "core/model/kernels/cpu/loops.hpp"

namespace eigenscope::model::cpu {

void Gelu::forward(Array output) const {
    for_each_row(instructions, rows, [*this, output](std::int64_t row, auto all) {
        all.for_each(width, [&](auto lanes, std::int64_t column) {
            const auto x = lanes.read(product, row * width + column) + lanes.read(bias + column);
            lanes.write(output, row * width + column, x * normal_at(x).cumulative);
        });
    });
}

void Gelu::backward(Array gradient, Array product_gradient, float* bias_sums) const {
    for_each_row(instructions, rows, [=, *this](std::int64_t row, auto all) {
        all.for_each(width, [&](auto lanes, std::int64_t column) {
            const auto index = row * width + column;
            const auto x = lanes.read(product, index) + lanes.read(bias + column);
            const auto normal = normal_at(x);
            const auto slope = lanes.read(gradient, index) * (normal.cumulative + x * normal.density);
            lanes.add_to(bias_sums + row / group_rows * width + column, slope);
            lanes.write(product_gradient, index, slope);
        });
    });
}

} // namespace eigenscope::model::cpu
