#include "core/analysis/space.hpp"

#include "core/analysis/neighbours.hpp"
#include "core/analysis/parallel.hpp"
#include "core/base/random.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

namespace eigenscope::analysis {

namespace {

double length_of(std::span<const float> vector) {
    double sum = 0;
    vectorised([&] {
        double squares = 0;
        const float* first = vector.data();
        const float* last = first + vector.size();
#pragma omp simd reduction(+ : squares)
        for (const float* value = first; value < last; ++value) {
            squares += static_cast<double>(*value) * *value;
        }
        sum = squares;
    });
    return std::sqrt(sum);
}

} // namespace

Space::Space(const Matrix& points, Distance metric)
    : points_(points), metric_(metric), factors_(points.rows), mean_(points.columns) {
    double longest = 0;
    for (std::size_t row = 0; row < points.rows; ++row) {
        const double length = length_of(points.row(row));
        if (!std::isfinite(length)) {
            require_finite(points);
        }
        const double factor = factors_[row] = factor_of(length);
        longest = std::max(longest, factor * length);
        vectorised([&] {
            const float* values = points.row(row).data();
            double* sums = mean_.data();
#pragma omp simd
            for (std::size_t column = 0; column < points.columns; ++column) {
                sums[column] += factor * values[column];
            }
        });
    }
    if (const auto zeros = std::ranges::count(factors_, 0.0); zeros > 0) {
        mean_.push_back(static_cast<double>(zeros));
    }
    for (double& sum : mean_) {
        sum /= static_cast<double>(std::max<std::size_t>(points.rows, 1));
    }
    scale_ = longest > 0 ? 1 / longest : 1;
}

double Space::factor_of(double length) const {
    if (metric_ != Distance::cosine) {
        return 1;
    }
    return length > 0 ? 1 / length : 0;
}

void Space::place(std::span<const float> vector, double factor, std::span<float> out) const {
    vectorised([&] {
        const double* mean = mean_.data();
        const double scale = scale_;
#pragma omp simd
        for (std::size_t column = 0; column < vector.size(); ++column) {
            out[column] = static_cast<float>((factor * vector[column] - mean[column]) * scale);
        }
    });
    if (columns() > vector.size()) {
        out.back() = static_cast<float>(((factor == 0 ? 1 : 0) - mean_.back()) * scale_);
    }
}

std::vector<float> Space::place(std::span<const float> vector) const {
    std::vector<float> placed(columns());
    place(vector, factor_of(length_of(vector)), placed);
    return placed;
}

Matrix Space::read(std::span<const std::uint32_t> rows) const {
    Matrix matrix(rows.size(), columns());
    for (std::size_t row = 0; row < rows.size(); ++row) {
        read(rows[row], matrix.row(row));
    }
    return matrix;
}

bool Space::is_a_point() const {
    std::vector<float> first(columns());
    std::vector<float> other(columns());
    for (std::size_t row = 0; row < rows(); ++row) {
        if (read(row, row == 0 ? first : other); row > 0 && other != first) {
            return false;
        }
    }
    return true;
}

std::vector<std::uint32_t> first_rows(std::size_t count) {
    std::vector<std::uint32_t> rows(count);
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
}

std::vector<std::uint32_t> sampled_rows(std::size_t count, std::size_t most) {
    std::vector<std::uint32_t> rows = first_rows(count);
    if (count > most) {
        Random(0).shuffle(rows);
        rows.resize(most);
        std::ranges::sort(rows);
    }
    return rows;
}

float squared_distance(std::span<const float> first, std::span<const float> second) {
    float sum = 0;
    vectorised([&] {
        FloatLanes sums{};
        std::size_t column = 0;
        for (; column + float_lanes <= first.size(); column += float_lanes) {
            FloatLanes left;
            FloatLanes right;
            std::memcpy(&left, &first[column], sizeof(left));
            std::memcpy(&right, &second[column], sizeof(right));
            sums += (left - right) * (left - right);
        }
        sum = sum_of_lanes(sums);
        for (; column < first.size(); ++column) {
            sum += (first[column] - second[column]) * (first[column] - second[column]);
        }
    });
    return sum;
}

} // namespace eigenscope::analysis
