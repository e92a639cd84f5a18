#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

namespace eigenscope::data {

/// What a column's values look like. Each count is of values.
struct ColumnProfile {
    std::size_t filled = 0;
    /// With letters, unlike numbers and dates.
    std::size_t worded = 0;
    /// Of more than one word.
    std::size_t phrases = 0;
    std::size_t integers = 0;
    std::size_t fractions = 0;
    /// Those of them with a comma, which may be two ids instead.
    std::size_t comma_fractions = 0;
    /// Counted in all values: bytes, and words that have letters.
    std::size_t bytes = 0;
    double words = 0;
    /// With their counts, up to a limit beyond which the column is taken not to repeat.
    std::unordered_map<std::string, std::size_t> distinct;

    void add(std::string_view value);

    bool repeats() const;
    /// Short phrases that repeat are classes, such as "not sure".
    bool is_prose() const { return phrases * 2 > filled && (!repeats() || bytes > 25 * filled); }
    bool is_integral() const { return integers * 2 > filled && fractions == 0; }
    bool is_continuous() const { return fractions > 0 && (integers + fractions) * 2 > filled; }
};

} // namespace eigenscope::data
