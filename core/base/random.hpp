#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace eigenscope {

/// Returns the seed of a named random stream at one position, such as a step or an epoch. Streams are independent of
/// each other, and have no state to checkpoint.
std::uint64_t derive_seed(std::uint64_t seed, std::string_view stream, std::uint64_t position = 0);

/// SplitMix64. Unlike <random>'s distributions and std::shuffle, it draws the same on every standard library, which
/// keeps a task's rows the same on every machine.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed) {}

    std::uint64_t next();
    /// Draws an integer uniformly from 0 to bound − 1.
    std::size_t below(std::size_t bound);
    /// Draws uniformly from [0, 1).
    double uniform();
    double normal();
    /// Returns the integers from 0 to count − 1 in random order.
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
