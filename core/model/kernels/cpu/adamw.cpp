#include "core/model/kernels/cpu/adamw.hpp"

#include "core/model/kernels/cpu/loops.hpp"

#include <array>
#include <cmath>
#include <numeric>
#include <vector>

namespace eigenscope::model::cpu {
namespace {

/// A piece is small enough to be still in the cache when it is rounded.
constexpr std::int64_t piece_size = 8192;

std::int64_t pieces_in(std::size_t count) {
    return parts_in(static_cast<std::int64_t>(count), piece_size);
}

} // namespace

double sum_of_squares(Instructions instructions, std::span<const float> values) {
    std::vector<double> sums(pieces_in(values.size()));
    for_each_task(instructions, std::ssize(sums), [&](std::int64_t piece, auto /*lanes*/) {
        const auto end = std::min(std::ssize(values), (piece + 1) * piece_size);
        // One running sum would make each addition wait for the last.
        constexpr std::int64_t ways = 64;
        std::array<float, ways> partial{};
        auto index = piece * piece_size;
        for (; index + ways <= end; index += ways) {
            for (std::int64_t way = 0; way < ways; ++way) {
                partial[way] += values[index + way] * values[index + way];
            }
        }
        for (; index < end; ++index) {
            partial[0] += values[index] * values[index];
        }
        sums[piece] = std::accumulate(partial.begin(), partial.end(), 0.0);
    });
    return std::accumulate(sums.begin(), sums.end(), 0.0);
}

void AdamW::apply(Instructions instructions, const Weight& weight) const {
    const float factor = gradient_factor;
    const float first_share = 1 - first_decay;
    const float second_kept = second_decay;
    const float second_share = 1 - second_decay;
    const float kept = 1 - rate * weight_decay;
    const float stride = rate / (1 - std::pow(first_decay, step));
    const float correction = 1 / std::sqrt(1 - std::pow(second_decay, step));
    const float floor = epsilon;
    for_each_task(instructions, pieces_in(weight.values.size()), [=](std::int64_t piece, auto lanes) {
        const auto start = piece * piece_size;
        const auto end = std::min(std::ssize(weight.values), start + piece_size);
#pragma omp simd
        for (auto index = start; index < end; ++index) {
            const float gradient = weight.gradient[index] * factor;
            const float first = weight.first_moment[index] + first_share * (gradient - weight.first_moment[index]);
            const float second = second_kept * weight.second_moment[index] + second_share * gradient * gradient;
            weight.first_moment[index] = first;
            weight.second_moment[index] = second;
            weight.values[index] =
                kept * weight.values[index] - stride * first / (std::sqrt(second) * correction + floor);
        }
        if (weight.rounded.data != nullptr) {
            lanes.copy({&weight.values[start]}, weight.rounded.from(start), end - start);
        }
    });
}

} // namespace eigenscope::model::cpu
