#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

namespace eigenscope::data {

/// Statistics of a column's values. Counts are numbers of values unless stated otherwise.
struct ColumnProfile {
    std::size_t filled = 0;
    /// Values that contain letters, unlike numbers and dates.
    std::size_t worded = 0;
    /// Values with more than one word.
    std::size_t phrases = 0;
    std::size_t integers = 0;
    std::size_t fractions = 0;
    /// Fractions written with a comma, which may instead be two ids.
    std::size_t comma_fractions = 0;
    /// Totals over all values: the number of bytes, and the number of words that contain letters.
    std::size_t bytes = 0;
    double words = 0;
    /// The distinct values and their counts, up to a limit beyond which the column is assumed not to repeat.
    std::unordered_map<std::string, std::size_t> distinct;

    void add(std::string_view value);

    bool repeats() const;
    /// Short phrases that repeat are classes, such as "not sure".
    bool is_prose() const { return phrases * 2 > filled && (!repeats() || bytes > 25 * filled); }
    bool is_integral() const { return integers * 2 > filled && fractions == 0; }
    bool has_fractional_numbers() const { return fractions > 0 && (integers + fractions) * 2 > filled; }
};

} // namespace eigenscope::data
