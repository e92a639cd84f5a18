#include "core/data/column_profile.hpp"

#include "core/base/strings.hpp"
#include "core/data/labels/labels.hpp"

namespace eigenscope::data {

namespace {

constexpr std::size_t max_distinct = 1000;
constexpr std::size_t longest_number = 32;

/// Two characters of a script that is written without spaces count as a word.
double word_count(std::string_view value) {
    double words = 0;
    bool in_word = false;
    for (const unsigned char byte : value) {
        const bool letter =
            (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || (byte >= 0xC0 && byte < 0xE0);
        words += byte >= 0xE0 ? 0.5 : letter && !in_word ? 1 : 0;
        in_word = byte != ' ' && (in_word || letter);
    }
    return words;
}

} // namespace

void ColumnProfile::add(std::string_view value) {
    if (value.empty()) {
        return;
    }
    ++filled;
    bytes += value.size();
    if (distinct.size() < max_distinct) {
        ++distinct[std::string(value.substr(0, 200))];
    }
    if (value.size() <= longest_number && is_fraction(value)) {
        ++fractions;
        comma_fractions += value.find(',') != std::string_view::npos ? 1 : 0;
    } else if (value.size() <= longest_number && (parse_number(value) || (value[0] == '+' && label_number(value)))) {
        ++integers;
    } else if (value.find_first_not_of("0123456789 -+:/.,TZ") != std::string_view::npos) {
        ++worded;
        words += word_count(value);
        // Scripts that are written without spaces count by their length.
        const bool unspaced_sentence = value.size() > 12 && (value[0] & 0x80) != 0;
        phrases += value.find(' ') != std::string_view::npos || unspaced_sentence ? 1 : 0;
    }
}

bool ColumnProfile::repeats() const {
    return distinct.size() < max_distinct && distinct.size() * 3 <= filled * 2;
}

} // namespace eigenscope::data
