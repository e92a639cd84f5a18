#include "core/analysis/directprobe/hull_kernels.hpp"

#include "core/analysis/parallel.hpp"

#include <array>
#include <cmath>

namespace eigenscope::analysis {
namespace {

/// Σ term(i), in four vectors' worth of separate sums, so that no addition waits for the one before it.
template <typename Real, typename Term>
Real sum_of_terms(std::size_t count, const Term& term) {
    constexpr std::size_t width = 32 / sizeof(Real);
    constexpr std::size_t lanes = 4 * width;
    Real result = 0;
    vectorised([&] {
        Real total = 0;
        std::size_t index = 0;
        if (count >= lanes) {
            std::array<Real, lanes> sums{};
            for (; index + lanes <= count; index += lanes) {
#pragma GCC unroll 32
                for (std::size_t lane = 0; lane < lanes; ++lane) {
                    sums[lane] += term(index + lane);
                }
            }
            for (std::size_t lane = 0; lane < width; ++lane) {
                total += (sums[lane] + sums[lane + width]) + (sums[lane + 2 * width] + sums[lane + 3 * width]);
            }
        }
        for (; index < count; ++index) {
            total += term(index);
        }
        result = total;
    });
    return result;
}

template <typename Real>
void add_multiple(std::span<double> sum, double factor, const Real* term) {
    vectorised([values = sum.data(), count = sum.size(), factor, term] {
#pragma omp simd
        for (std::size_t index = 0; index < count; ++index) {
            values[index] += factor * term[index];
        }
    });
}

} // namespace

double inner_product(std::span<const double> left, const float* right) {
    return sum_of_terms<double>(left.size(), [left, right](std::size_t index) { return left[index] * right[index]; });
}

double inner_product(std::span<const double> left, const double* right) {
    return sum_of_terms<double>(left.size(), [left, right](std::size_t index) { return left[index] * right[index]; });
}

void add_scaled(std::span<double> sum, double factor, const float* term) {
    add_multiple(sum, factor, term);
}

void add_scaled(std::span<double> sum, double factor, const double* term) {
    add_multiple(sum, factor, term);
}

void rotate_pair(std::span<double> upper, double* lower, double cosine, double sine) {
    vectorised([values = upper.data(), count = upper.size(), lower, cosine, sine] {
#pragma omp simd
        for (std::size_t index = 0; index < count; ++index) {
            const double above = values[index];
            values[index] = cosine * above + sine * lower[index];
            lower[index] = cosine * lower[index] - sine * above;
        }
    });
}

float distance_between(std::span<const float> left, const float* right) {
    return std::sqrt(sum_of_terms<float>(left.size(), [left, right](std::size_t index) {
        const float difference = left[index] - right[index];
        return difference * difference;
    }));
}

} // namespace eigenscope::analysis
