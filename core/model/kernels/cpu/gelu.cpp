#include "core/model/kernels/cpu/gelu.hpp"

#include "core/model/kernels/cpu/loops.hpp"

#include <cmath>
#include <vector>

namespace eigenscope::model::cpu {
namespace {

/// The standard normal distribution at one point.
struct Normal {
    float density;
    float cumulative;
};

/// Formula 26.2.17 of Abramowitz and Stegun, whose error of 7.5·10⁻⁸ is that of rounding to float32.
Normal normal_at(float x) {
    const float density = 0.39894228F * exp_of_negative(-0.5F * x * x);
    const float t = 1 / (1 + 0.2316419F * std::abs(x));
    const float tail =
        density * t *
        (0.319381530F + t * (-0.356563782F + t * (1.781477937F + t * (-1.821255978F + t * 1.330274429F))));
    return {density, x < 0 ? tail : 1 - tail};
}

} // namespace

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
