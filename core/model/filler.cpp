#include "core/model/filler.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace eigenscope::model {
namespace {

constexpr std::uint64_t least_step = 64;

std::int64_t divide_up(std::int64_t count, std::int64_t divisor) {
    return (count + divisor - 1) / divisor;
}

} // namespace

BatchSize rounded_size(std::span<const spec::Tokens> rows, std::int64_t limit) {
    const auto tokens = token_count(rows);
    // A run's batches differ in size by about the square root of their token count, so this step gives a handful of
    // sizes at any batch size.
    const auto step = static_cast<std::int64_t>(
        std::max(least_step, std::bit_floor(static_cast<std::uint64_t>(8 * std::sqrt(static_cast<double>(tokens))))));
    std::uint64_t own_longest = least_step;
    for (const auto& row : rows) {
        own_longest = std::max(own_longest, row.ids.size());
    }
    const auto longest =
        std::min(static_cast<std::int64_t>(std::bit_ceil(own_longest)), std::max<std::int64_t>(limit, 2));
    // Each filler row takes 1 to `longest` tokens, and together they must be able to make up any remainder of the step.
    const auto filler_rows = divide_up(step - 1, longest - 1);
    return {std::ssize(rows), filler_rows, divide_up(tokens + filler_rows, step) * step, longest};
}

std::vector<spec::Tokens> with_filler(std::span<const spec::Tokens> rows, const BatchSize& size) {
    std::vector<spec::Tokens> filled(rows.begin(), rows.end());
    auto missing = size.tokens - token_count(rows);
    for (auto left = size.filler_rows; left > 0; --left) {
        const auto length = missing / left;
        // The filler repeats a token of the batch, since training may hold embeddings only for the tokens of its rows.
        filled.emplace_back(std::vector(length, rows.front().ids.front()), std::vector<std::uint8_t>(length));
        missing -= length;
    }
    return filled;
}

std::int64_t token_count(std::span<const spec::Tokens> rows) {
    std::int64_t tokens = 0;
    for (const auto& row : rows) {
        tokens += std::ssize(row.ids);
    }
    return tokens;
}

} // namespace eigenscope::model
