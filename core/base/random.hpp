#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace eigenscope {

/// The seed of a named stream at one position (a step, an epoch). Streams do not disturb each other, and none has
/// state to checkpoint.
std::uint64_t derive_seed(std::uint64_t seed, std::string_view stream, std::uint64_t position = 0);

/// SplitMix64. Unlike <random>'s distributions and std::shuffle, it draws the same on every standard library, which
/// keeps a task's rows the same on every machine.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed) {}

    std::uint64_t next();
    /// Uniform over 0 to bound − 1.
    std::size_t below(std::size_t bound);
    /// Uniform over [0, 1).
    double uniform();
    double normal();
    /// 0 to count − 1 in random order.
    std::vector<std::size_t> permutation(std::size_t count);

    template <typename Item>
    void shuffle(std::vector<Item>& items) {
        for (std::size_t count = items.size(); count > 1; --count) {
            std::swap(items[count - 1], items[below(count)]);
        }
    }

private:
    std::uint64_t state_;
};

} // namespace eigenscope
