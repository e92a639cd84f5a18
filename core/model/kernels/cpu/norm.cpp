#include "core/model/kernels/cpu/norm.hpp"

#include "core/model/kernels/cpu/loops.hpp"

#include <cmath>
#include <vector>

namespace eigenscope::model::cpu {

void AddAndNorm::forward(const Inputs& inputs, float* output) const {
    for_each_group(instructions, rows, [&](std::int64_t /*group*/, std::int64_t first, std::int64_t end) {
        std::vector<float> values(width);
        std::vector<float> factors(width);
        for (auto row = first; row < end; ++row) {
            const auto start = row * width;
            inputs.product.read(start, width, values.data());
            mask.draw(start, width, factors.data());
            float total = 0;
#pragma omp simd reduction(+ : total)
            for (std::int64_t column = 0; column < width; ++column) {
                values[column] =
                    inputs.residual[start + column] + factors[column] * (values[column] + inputs.bias[column]);
                total += values[column];
            }
            const float mean = total / width;
            float squares = 0;
#pragma omp simd reduction(+ : squares)
            for (std::int64_t column = 0; column < width; ++column) {
                values[column] -= mean;
                squares += values[column] * values[column];
            }
            // Squares that overflow would otherwise make a row of zeros, and hide that training has diverged.
            const float inverse = std::isfinite(squares) ? 1 / std::sqrt(squares / width + inputs.epsilon) : NAN;
#pragma omp simd
            for (std::int64_t column = 0; column < width; ++column) {
                values[column] *= inverse;
                output[start + column] = values[column] * gain[column] + inputs.shift[column];
            }
            if (normalised != nullptr) {
                std::ranges::copy(values, normalised + start);
                inverse_deviations[row] = inverse;
            }
        }
    });
}

void AddAndNorm::backward(const float* gradient, const Gradients& gradients) const {
    for_each_group(instructions, rows, [&](std::int64_t group, std::int64_t first, std::int64_t end) {
        std::vector<float> factors(width);
        float* bias_sums = gradients.sums + group * 3 * width;
        float* gain_sums = bias_sums + width;
        float* shift_sums = gain_sums + width;
        for (auto row = first; row < end; ++row) {
            const float* slopes = gradient + row * width;
            const float* values = normalised + row * width;
            float* residual = gradients.residual + row * width;
            // The norm removes a row's mean and length, so the gradient loses its parts along both.
            float along_ones = 0;
            float along_row = 0;
#pragma omp simd reduction(+ : along_ones, along_row)
            for (std::int64_t column = 0; column < width; ++column) {
                along_ones += slopes[column] * gain[column];
                along_row += slopes[column] * gain[column] * values[column];
                gain_sums[column] += slopes[column] * values[column];
                shift_sums[column] += slopes[column];
            }
            along_ones /= width;
            along_row /= width;
            const float inverse = inverse_deviations[row];
            mask.draw(row * width, width, factors.data());
#pragma omp simd
            for (std::int64_t column = 0; column < width; ++column) {
                residual[column] = inverse * (slopes[column] * gain[column] - along_ones - values[column] * along_row);
                factors[column] *= residual[column];
                bias_sums[column] += factors[column];
            }
            gradients.product.write(row * width, width, factors.data());
        }
    });
}

} // namespace eigenscope::model::cpu
