#include "core/model/kernels/cpu/gelu.hpp"

#include "core/model/kernels/cpu/distributions.hpp"

#include <vector>

namespace eigenscope::model::cpu {

void Gelu::forward(Array output) const {
    for_each_group(instructions, rows, [&](std::int64_t /*group*/, std::int64_t first, std::int64_t end) {
        std::vector<float> values(width);
        for (auto row = first; row < end; ++row) {
            product.read(row * width, width, values.data());
#pragma omp simd
            for (std::int64_t column = 0; column < width; ++column) {
                const float x = values[column] + bias[column];
                values[column] = x * normal_at(x).cumulative;
            }
            output.write(row * width, width, values.data());
        }
    });
}

void Gelu::backward(Array gradient, Array product_gradient, float* bias_sums) const {
    for_each_group(instructions, rows, [&](std::int64_t group, std::int64_t first, std::int64_t end) {
        std::vector<float> values(width);
        std::vector<float> slopes(width);
        float* sums = bias_sums + group * width;
        for (auto row = first; row < end; ++row) {
            product.read(row * width, width, values.data());
            gradient.read(row * width, width, slopes.data());
#pragma omp simd
            for (std::int64_t column = 0; column < width; ++column) {
                const float x = values[column] + bias[column];
                slopes[column] *= normal_at(x).cumulative + x * normal_at(x).density;
                sums[column] += slopes[column];
            }
            product_gradient.write(row * width, width, slopes.data());
        }
    });
}

} // namespace eigenscope::model::cpu
