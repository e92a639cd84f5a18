#include "core/analysis/projection/repulsion.hpp"

#include "core/analysis/parallel.hpp"
#include "core/analysis/projection/grid.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>

namespace eigenscope::analysis {

namespace {

constexpr std::size_t most_exact_points = 1200;

Repulsion exact_repulsion(const Map& points) {
    // The points that fill the last vector lie too far away to act.
    std::vector<float> xs((points.size() + float_lanes - 1) / float_lanes * float_lanes, 1e9F);
    std::vector<float> ys(xs.size());
    std::ranges::transform(points, xs.begin(), &Point::x);
    std::ranges::transform(points, ys.begin(), &Point::y);
    Repulsion result{.forces = Map(points.size())};
    std::vector<float> totals(points.size());
    parallel_ranges(points.size(), 256, [&](std::size_t first, std::size_t last) {
        vectorised([&] {
            for (std::size_t point = first; point < last; ++point) {
                FloatLanes total{};
                FloatLanes force_x{};
                FloatLanes force_y{};
                for (std::size_t other = 0; other < xs.size(); other += float_lanes) {
                    FloatLanes dx;
                    FloatLanes dy;
                    std::memcpy(&dx, &xs[other], sizeof(dx));
                    std::memcpy(&dy, &ys[other], sizeof(dy));
                    dx = xs[point] - dx;
                    dy = ys[point] - dy;
                    const FloatLanes q = 1 / (1 + dx * dx + dy * dy);
                    total += q;
                    force_x += q * dx * q;
                    force_y += q * dy * q;
                }
                result.forces[point] = {sum_of_lanes(force_x), sum_of_lanes(force_y)};
                totals[point] = sum_of_lanes(total) - 1;
            }
        });
    });
    result.total = std::accumulate(totals.begin(), totals.end(), 0.0);
    return result;
}

// 1 / (1 + r²) is the integral of exp(−t (1 + r²)) over t. The trapezoid rule in log t, at t = 4, 2, 1 and so on, turns
// it into Gaussians whose variances double. A grid of level 0 has a spacing of 0.5, and each level doubles that.
constexpr int gaussian_count = 28;

double gaussian_variance(int gaussian) {
    return std::ldexp(0.125, gaussian);
}

double gaussian_weight(int gaussian) {
    const double t = 0.5 / gaussian_variance(gaussian);
    // The first also stands for the narrower ones, which the grid could not resolve.
    return std::numbers::ln2 * t * std::exp(-t) + (gaussian == 0 ? 0.002 : 0);
}

/// The taps that, between two cubic B-splines, come closest to a Gaussian. Its variance is in squared grid spacings.
std::vector<float> gaussian_taps(double variance) {
    constexpr int radius = 6;
    constexpr int frequencies = 64;
    constexpr double pi = std::numbers::pi;
    std::vector<float> taps(radius + 1);
    for (int index = 0; index < frequencies; ++index) {
        const double frequency = pi * (index + 0.5) / frequencies;
        double wanted = 0;
        double splines = 0;
        for (int alias = -2; alias <= 2; ++alias) {
            const double own = frequency + 2 * pi * alias;
            const double response = std::pow(std::sin(own / 2) / (own / 2), 8);
            wanted += response * std::sqrt(2 * pi * variance) * std::exp(-variance * own * own / 2);
            splines += response;
        }
        for (int tap = 0; tap <= radius; ++tap) {
            taps[tap] += wanted / (splines * splines) * std::cos(tap * frequency) / frequencies;
        }
    }
    return taps;
}

/// The potential of the Gaussians from `first` on, by a sum over all pairs of a small grid's nodes. Its value at
/// distance 0 goes into `constant` instead, since float32 could not hold a tiny map's slopes beside it.
Grid wide_potential(const Grid& mass, double spacing, int first, double& constant) {
    const std::size_t size = std::max(mass.width(), mass.height());
    std::vector<float> kernel(size * (2 * size - 1));
    std::vector<float> falls(2 * size - 1);
    for (int gaussian = first; gaussian < gaussian_count; ++gaussian) {
        // The two splines blur too.
        const double variance = gaussian_variance(gaussian) - 2 * spacing * spacing / 3;
        const auto weight = static_cast<float>(gaussian_weight(gaussian) * gaussian_variance(gaussian) / variance);
        constant += weight;
        for (std::size_t apart = 0; apart < size; ++apart) {
            falls[size - 1 + apart] = falls[size - 1 - apart] =
                std::expm1(static_cast<float>(-std::pow(apart * spacing, 2) / (2 * variance)));
        }
        for (std::size_t row = 0; row < size; ++row) {
            const float fall = falls[size - 1 + row];
            add_scaled({&kernel[row * falls.size()], falls.size()}, falls.data(), weight * (1 + fall), weight * fall);
        }
    }
    Grid potential(mass.width(), mass.height());
    vectorised([&] {
        for (std::size_t y = 0; y < mass.height(); ++y) {
            for (std::size_t x = 0; x < mass.width(); ++x) {
                for (std::size_t row = 0; row < mass.height() && mass.row(y)[x] != 0; ++row) {
                    const std::size_t apart = std::max(row, y) - std::min(row, y);
                    add_scaled(potential.row(row), &kernel[apart * falls.size() + size - 1 - x], mass.row(y)[x]);
                }
            }
        }
    });
    return potential;
}

/// The coefficients of the potential's spline, for the Gaussians from `first` on.
Grid spline_potential(const Grid& mass, int level, int first, double& constant) {
    constexpr std::size_t most_direct_nodes = 16;
    static const std::array taps{gaussian_taps(0.5), gaussian_taps(1), gaussian_taps(2)};
    const int next = std::max(first, 2 * level + 3);
    Grid potential =
        std::max(mass.width(), mass.height()) <= most_direct_nodes
            ? wide_potential(mass, std::ldexp(0.5, level), next, constant)
            : refined(spline_potential(coarsened(mass), level + 1, next, constant), mass.width(), mass.height());
    for (int gaussian = first; gaussian < next; ++gaussian) {
        add_blurred(potential, mass, taps.at(gaussian - 2 * level), gaussian_weight(gaussian));
    }
    return potential;
}

using FourFloats [[gnu::vector_size(4 * sizeof(float))]] = float;

/// The cubic B-splines of the four nodes around a coordinate, which is in grid spacings.
struct Splines {
    std::size_t first;
    FourFloats values;
    FourFloats slopes;

    explicit Splines(float coordinate) : first(static_cast<int>(coordinate)) {
        const float t = coordinate - static_cast<float>(static_cast<int>(coordinate));
        const FourFloats cubic{-1.F / 6, 0.5F, -0.5F, 1.F / 6};
        const FourFloats square{0.5F, -1, 0.5F, 0};
        const FourFloats linear{-0.5F, 0, 0.5F, 0};
        values = ((cubic * t + square) * t + linear) * t + FourFloats{1.F / 6, 2.F / 3, 1.F / 6, 0};
        slopes = (3 * t * cubic + 2 * square) * t + linear;
    }
};

float sum_of_four(FourFloats four) {
    return (four[0] + four[2]) + (four[1] + four[3]);
}

Repulsion grid_repulsion(const Map& points) {
    constexpr double most_nodes = 2048;
    const auto [low, high] = bounds_of(points);
    const double span = std::max({high.x - low.x, high.y - low.y, 1e-12F});
    // A small map gets a finer grid, and one that has flown apart gets a coarser one.
    const int level = std::max(std::min(0, std::ilogb(span / 8)), std::ilogb(span / most_nodes) + 2);
    const float per_unit = std::ldexp(2.F, -level);
    const auto splines_of = [&](Point point) {
        return std::pair(Splines((point.x - low.x) * per_unit), Splines((point.y - low.y) * per_unit));
    };
    Grid mass(splines_of(high).first.first + 4, splines_of(high).second.first + 4);
    vectorised([&] {
        for (const Point point : points) {
            const auto [across, up] = splines_of(point);
            for (std::size_t row = 0; row < 4; ++row) {
                float* place = &mass.row(up.first + row)[across.first];
                FourFloats four;
                std::memcpy(&four, place, sizeof(four));
                four += up.values[row] * across.values;
                std::memcpy(place, &four, sizeof(four));
            }
        }
    });
    double constant = 0;
    const Grid potential = spline_potential(mass, level, std::max(0, 2 * level), constant);
    constexpr std::size_t grain = 2048;
    Repulsion result{.forces = Map(points.size())};
    std::vector<double> totals(points.size() / grain + 1);
    parallel_ranges(points.size(), grain, [&](std::size_t first, std::size_t last) {
        vectorised([&] {
            for (std::size_t point = first; point < last; ++point) {
                const auto [across, up] = splines_of(points[point]);
                FourFloats along_row{};
                FourFloats rising{};
                for (std::size_t row = 0; row < 4; ++row) {
                    FourFloats four;
                    std::memcpy(&four, &potential.row(up.first + row)[across.first], sizeof(four));
                    along_row += up.values[row] * four;
                    rising += up.slopes[row] * four;
                }
                // The force is minus half the gradient of Σ q.
                result.forces[point] = {-per_unit / 2 * sum_of_four(along_row * across.slopes),
                                        -per_unit / 2 * sum_of_four(rising * across.values)};
                totals[first / grain] += sum_of_four(along_row * across.values);
            }
        });
    });
    const auto count = static_cast<double>(points.size());
    result.total = std::accumulate(totals.begin(), totals.end(), constant * count * count - count);
    return result;
}

} // namespace

Repulsion repulsion(const Map& points) {
    return points.size() <= most_exact_points ? exact_repulsion(points) : grid_repulsion(points);
}

} // namespace eigenscope::analysis
