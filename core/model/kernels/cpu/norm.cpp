#include "core/model/kernels/cpu/norm.hpp"

#include "core/model/kernels/cpu/loops.hpp"

#include <cmath>
#include <vector>

namespace eigenscope::model::cpu {
namespace {

float inverse_deviation(float squares, std::int64_t width, float epsilon) {
    // Squares that overflow would otherwise make a row of zeros, and hide that training has diverged.
    return std::isfinite(squares) ? 1 / std::sqrt(squares / width + epsilon) : NAN;
}

} // namespace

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
            const float inverse = inverse_deviation(squares, width, inputs.epsilon);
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

void Norm::forward(const float* shift, float epsilon, Array output) const {
    for_each_group(instructions, rows, [&](std::int64_t /*group*/, std::int64_t first, std::int64_t end) {
        std::vector<float> values(width);
        for (auto row = first; row < end; ++row) {
            input.read(row * width, width, values.data());
            float total = 0;
#pragma omp simd reduction(+ : total)
            for (std::int64_t column = 0; column < width; ++column) {
                total += values[column];
            }
            const float mean = centres ? total / width : 0;
            float squares = 0;
#pragma omp simd reduction(+ : squares)
            for (std::int64_t column = 0; column < width; ++column) {
                values[column] -= mean;
                squares += values[column] * values[column];
            }
            const float inverse = inverse_deviation(squares, width, epsilon);
            for (std::int64_t column = 0; column < width; ++column) {
                values[column] = values[column] * inverse * gain[column] + (shift != nullptr ? shift[column] : 0);
            }
            output.write(row * width, width, values.data());
            moments[2 * row] = mean;
            moments[2 * row + 1] = inverse;
        }
    });
}

void Norm::backward(Array gradient, Array input_gradient, float* sums) const {
    for_each_group(instructions, rows, [&](std::int64_t group, std::int64_t first, std::int64_t end) {
        std::vector<float> values(width);
        std::vector<float> slopes(width);
        float* gain_sums = sums + group * 2 * width;
        float* shift_sums = gain_sums + width;
        for (auto row = first; row < end; ++row) {
            input.read(row * width, width, values.data());
            gradient.read(row * width, width, slopes.data());
            const float mean = moments[2 * row];
            const float inverse = moments[2 * row + 1];
            float along_ones = 0;
            float along_row = 0;
#pragma omp simd reduction(+ : along_ones, along_row)
            for (std::int64_t column = 0; column < width; ++column) {
                values[column] = (values[column] - mean) * inverse;
                gain_sums[column] += slopes[column] * values[column];
                shift_sums[column] += slopes[column];
                slopes[column] *= gain[column];
                along_ones += slopes[column];
                along_row += slopes[column] * values[column];
            }
            along_ones = centres ? along_ones / width : 0;
            along_row /= width;
#pragma omp simd
            for (std::int64_t column = 0; column < width; ++column) {
                slopes[column] = inverse * (slopes[column] - along_ones - values[column] * along_row);
            }
            input_gradient.write(row * width, width, slopes.data());
        }
    });
}

} // namespace eigenscope::model::cpu
