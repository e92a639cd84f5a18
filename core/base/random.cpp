#include "core/base/random.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

namespace eigenscope {

std::uint64_t derive_seed(std::uint64_t seed, std::string_view stream, std::uint64_t position) {
    auto mixed = Random(seed).next();
    for (const unsigned char letter : stream) {
        mixed = Random(mixed ^ letter).next();
    }
    return Random(mixed ^ Random(position).next()).next();
}

std::uint64_t Random::next() {
    auto bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

std::size_t Random::below(std::size_t bound) {
    // Draws under 2^64 mod bound would favour small results.
    const std::uint64_t biased = -static_cast<std::uint64_t>(bound) % bound;
    auto bits = next();
    while (bits < biased) {
        bits = next();
    }
    return bits % bound;
}

double Random::uniform() {
    return static_cast<double>(next() >> 11) * 0x1p-53;
}

double Random::normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
}

std::vector<std::size_t> Random::permutation(std::size_t count) {
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    shuffle(order);
    return order;
}

} // namespace eigenscope
