#include "core/model/kernels/cpu/norm.hpp"

#include "core/model/kernels/cpu/loops.hpp"

#include <cmath>
#include <vector>

namespace eigenscope::model::cpu {

namespace {

/// The inverse standard deviation of a row about `mean`.
template <typename All>
float inverse_deviation(All all, Array row, std::int64_t width, float mean, float epsilon) {
    const float squares = all.sum_over(width, [&](auto lanes, std::int64_t column) {
        const auto centred = lanes.read(row, column) - mean;
        return centred * centred;
    });
    // Squares that overflow would otherwise make a row of zeros, and hide that training has diverged.
    return std::isfinite(squares) ? 1 / std::sqrt(squares / width + epsilon) : NAN;
}

/// A row's dropout factors, which last until this thread draws the next. They are null without dropout.
const float* factors_of(const Mask& mask, std::int64_t row, std::int64_t width) {
    if (mask.rate == 0) {
        return nullptr;
    }
    thread_local std::vector<float> factors;
    factors.resize(width);
    mask.draw(row * width, width, factors.data());
    return factors.data();
}

/// The backward pass of one row. It calls `take(lanes, column, gradient)` with the gradient of the norm's input.
template <typename Normalised>
struct RowGradient {
    Array gradient;
    std::int64_t width;
    const float* gain;
    /// Called with the lanes and a column, this gives the row before the gain and the shift.
    Normalised normalised;
    float inverse_deviation;
    bool centres;
    /// The gain's gradient, followed by the shift's.
    float* sums;

    template <typename All, typename Take>
    void operator()(All all, const Take& take) const {
        const auto slope = [&](auto lanes, std::int64_t column) {
            return lanes.read(gradient, column) * lanes.read(gain + column);
        };
        // The norm removes a row's mean and length, so the gradient loses its parts along both.
        const float along_ones = centres ? all.sum_over(width, slope) / width : 0;
        const float along_row = all.sum_over(width, [&](auto lanes, std::int64_t column) {
            return slope(lanes, column) * normalised(lanes, column);
        }) / width;
        all.for_each(width, [&](auto lanes, std::int64_t column) {
            const auto outer = lanes.read(gradient, column);
            const auto values = normalised(lanes, column);
            take(lanes, column, inverse_deviation * (slope(lanes, column) - along_ones - values * along_row));
            lanes.add_to(sums + column, outer * values);
            lanes.add_to(sums + width + column, outer);
        });
    }
};

} // namespace

void AddAndNorm::forward(const Inputs& inputs, float* output) const {
    for_each_row(instructions, rows, [=, *this](std::int64_t row, auto all) {
        const auto start = row * width;
        float* const own = output + start;
        const float* const factors = factors_of(mask, row, width);
        const float total = all.sum_over(width, [&](auto lanes, std::int64_t column) {
            auto sum = lanes.read(inputs.product, start + column) + lanes.read(inputs.bias + column);
            sum = factors != nullptr ? sum * lanes.read(factors + column) : sum;
            sum += lanes.read(inputs.residual + start + column);
            lanes.write(own + column, sum);
            return sum;
        });
        const float mean = total / width;
        const float inverse = inverse_deviation(all, {own}, width, mean, inputs.epsilon);
        all.for_each(width, [&](auto lanes, std::int64_t column) {
            const auto values = (lanes.read(own + column) - mean) * inverse;
            lanes.write(own + column, values * lanes.read(gain + column) + lanes.read(inputs.shift + column));
            if (normalised != nullptr) {
                lanes.write(normalised + start + column, values);
            }
        });
        if (normalised != nullptr) {
            inverse_deviations[row] = inverse;
        }
    });
}

void AddAndNorm::backward(Array gradient, const Gradients& gradients) const {
    for_each_row(instructions, rows, [=, *this](std::int64_t row, auto all) {
        const auto start = row * width;
        const float* const factors = factors_of(mask, row, width);
        float* const bias_sums = gradients.sums + row / group_rows * 3 * width;
        const auto values = [&](auto lanes, std::int64_t column) { return lanes.read(normalised + start + column); };
        const RowGradient through_norm{gradient.from(start),
                                       width,
                                       gain,
                                       values,
                                       inverse_deviations[row],
                                       /*centres=*/true,
                                       bias_sums + width};
        through_norm(all, [&](auto lanes, std::int64_t column, const auto& slope) {
            const auto dropped = factors != nullptr ? slope * lanes.read(factors + column) : slope;
            lanes.write(gradients.residual + start + column, slope);
            lanes.write(gradients.product, start + column, dropped);
            lanes.add_to(bias_sums + column, dropped);
        });
    });
}

void Norm::forward(const float* shift, float epsilon, Array output) const {
    for_each_row(instructions, rows, [=, *this](std::int64_t row, auto all) {
        const auto own = input.from(row * width);
        const auto values = [&](auto lanes, std::int64_t column) { return lanes.read(own, column); };
        const float mean = centres ? all.sum_over(width, values) / width : 0;
        const float inverse = inverse_deviation(all, own, width, mean, epsilon);
        all.for_each(width, [&](auto lanes, std::int64_t column) {
            const auto scaled = (values(lanes, column) - mean) * inverse * lanes.read(gain + column);
            lanes.write(output, row * width + column, shift != nullptr ? scaled + lanes.read(shift + column) : scaled);
        });
        moments[2 * row] = mean;
        moments[2 * row + 1] = inverse;
    });
}

void Norm::backward(Array gradient, Array input_gradient, float* sums) const {
    for_each_row(instructions, rows, [=, *this](std::int64_t row, auto all) {
        const auto start = row * width;
        const float mean = moments[2 * row];
        const float inverse = moments[2 * row + 1];
        const auto values = [&](auto lanes, std::int64_t column) {
            return (lanes.read(input, start + column) - mean) * inverse;
        };
        const RowGradient through_norm{
            gradient.from(start), width, gain, values, inverse, centres, sums + row / group_rows * 2 * width};
        through_norm(all, [&](auto lanes, std::int64_t column, const auto& slope) {
            lanes.write(input_gradient, start + column, slope);
        });
    });
}

} // namespace eigenscope::model::cpu
