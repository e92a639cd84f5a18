#include "core/data/labels/label_markers.hpp"

#include "core/base/strings.hpp"
#include "core/data/labels/labels.hpp"

#include <algorithm>
#include <set>

namespace eigenscope::data {

namespace {

bool is_lower(char byte) {
    return byte >= 'a' && byte <= 'z';
}

bool is_upper(char byte) {
    return byte >= 'A' && byte <= 'Z';
}

bool is_symbolic(const std::string& label) {
    const auto is_word_byte = [](char byte) {
        return is_lower(byte) || is_upper(byte) || (byte >= '0' && byte <= '9') || (byte & 0x80) != 0;
    };
    return std::ranges::none_of(label, is_word_byte) || label == "\u2013" || label == "\u2014";
}

Marking judge_negative(double number, std::span<const std::string> others, bool bare_list) {
    bool has_zero = false;
    bool has_more = false;
    for (const auto& other : others) {
        const auto value = label_number(other);
        if (!value) {
            return Marking::missing;
        }
        if (*value < 0) {
            return number == -1 ? Marking::certain_class : Marking::missing;
        }
        has_zero = has_zero || *value == 0;
        has_more = has_more || (*value != 0 && *value != -number);
    }
    if (has_more || others.empty() || (has_zero && bare_list)) {
        return Marking::missing;
    }
    return has_zero ? Marking::likely_class : Marking::certain_class;
}

/// Whether it is written as the column's classes are: "None" beside "Mild", or "NA" beside "EU" and "AS".
bool blends_in(const std::string& label, std::span<const std::string> others) {
    const auto all = [&](auto test) { return !others.empty() && std::ranges::all_of(others, test); };
    if (ascii_lower(label) == "na") {
        return all([&](const std::string& other) {
            return other.size() == 2 && std::ranges::all_of(other, is_upper(label[0]) ? is_upper : is_lower);
        });
    }
    if (label == "null") {
        // As in "null" or "effect". Without it there would be nothing to classify.
        return others.size() == 1;
    }
    if (label == "None") {
        return std::ranges::any_of(
            others, [](const std::string& other) { return is_upper(other[0]) && other != "True" && other != "False"; });
    }
    // Python writes neither "none" nor "NONE", and sets on stance and abuse have such a class.
    return label_key(label) == "none" && !all([](const auto& other) { return label_number(other).has_value(); });
}

} // namespace

bool is_possible_marker(std::string_view label) {
    // As `label_key` writes them.
    static const std::set<std::string> markers = {"na",     "n/a",    "n.a",    "<na>", "nan",     "-nan",    "null",
                                                  "none",   "\\n",    "#n/a",   "#na",  "#value!", "#div/0!", "#ref!",
                                                  "#name?", "#num!",  "#null!", "-",    "--",      "?",       ".",
                                                  "\u2013", "\u2014", "-1",     "-99",  "-100",    "-999"};
    return markers.contains(label_key(label));
}

Marking judge_marker(const std::string& label, std::span<const std::string> others, bool bare_list) {
    if (const auto number = label_number(label)) {
        return judge_negative(*number, others, bare_list);
    }
    const bool fits = is_symbolic(label) ? std::ranges::any_of(others, is_symbolic) : blends_in(label, others);
    return fits ? Marking::likely_class : Marking::missing;
}

} // namespace eigenscope::data
