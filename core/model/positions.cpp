#include "core/model/positions.hpp"

#include "core/spec/family.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace eigenscope::model {
namespace {

/// Half the buckets are for later keys. In each half, short distances have a bucket each, and longer ones up to 128
/// share the remaining buckets, which widen by a factor of √2 each.
std::int64_t bucket_of(std::int64_t key_after_query) {
    constexpr std::int64_t half = spec::distance_buckets / 2;
    constexpr std::int64_t exact = half / 2;
    const auto distance = std::abs(key_after_query);
    auto bucket = std::min(distance, exact);
    for (auto square = 2 * exact * exact; bucket < half - 1 && square <= distance * distance; square *= 2) {
        ++bucket;
    }
    return bucket + (key_after_query > 0 ? half : 0);
}

} // namespace

std::vector<float> rotary_frequencies(const spec::Rotary& rotary, int head_size) {
    std::vector<float> frequencies;
    for (int pair = 0; rotary.base > 0 && pair < head_size / 2; ++pair) {
        // This is computed in float32, as it was when the checkpoints were trained.
        float frequency = 1 / std::pow(static_cast<float>(rotary.base), static_cast<float>(2 * pair) / head_size);
        if (const double wavelength = 2 * std::numbers::pi / frequency;
            rotary.slowing != 1 && wavelength > rotary.kept_below) {
            const double kept =
                wavelength >= rotary.slowed_above
                    ? 0
                    : (1 / wavelength - 1 / rotary.slowed_above) / (1 / rotary.kept_below - 1 / rotary.slowed_above);
            frequency *= kept + (1 - kept) / rotary.slowing;
        }
        frequencies.push_back(frequency);
    }
    return frequencies;
}

at::Tensor bias_by_distance(const Weight& table, const LengthTables& buckets, const Pass& pass) {
    return table.value.t().index_select(1, buckets.by_distance(pass.packing.longest(), bucket_of, pass.compute));
}

} // namespace eigenscope::model
