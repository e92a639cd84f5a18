#include "core/data/labels/label_markers.hpp"

#include "core/base/strings.hpp"
#include "core/data/labels/labels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <vector>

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

MarkerMeaning judge_negative(double number, std::span<const std::string> others, bool bare_list) {
    bool has_zero = false;
    bool has_more = false;
    for (const auto& other : others) {
        const auto value = label_number(other);
        if (!value) {
            return MarkerMeaning::missing;
        }
        if (*value < 0) {
            return number == -1 ? MarkerMeaning::certain_class : MarkerMeaning::missing;
        }
        has_zero = has_zero || *value == 0;
        has_more = has_more || (*value != 0 && *value != -number);
    }
    if (has_more || others.empty() || (has_zero && bare_list)) {
        return MarkerMeaning::missing;
    }
    return has_zero ? MarkerMeaning::likely_class : MarkerMeaning::certain_class;
}

/// Whether the label is written like the column's classes, as "None" is beside "Mild", or "NA" beside "EU" and "AS".
bool resembles_classes(const std::string& label, std::span<const std::string> others) {
    const auto all = [&](auto test) { return !others.empty() && std::ranges::all_of(others, test); };
    if (ascii_lower(label) == "na") {
        return all([&](const std::string& other) {
            return other.size() == 2 && std::ranges::all_of(other, is_upper(label[0]) ? is_upper : is_lower);
        });
    }
    if (label == "null") {
        // With one other label, as in "null" and "effect", "null" must be a class, or there is nothing to classify.
        return others.size() == 1;
    }
    if (label == "None") {
        return std::ranges::any_of(
            others, [](const std::string& other) { return is_upper(other[0]) && other != "True" && other != "False"; });
    }
    // Python writes neither "none" nor "NONE", and data sets on stance and abuse have such a class.
    return label_key(label) == "none" && !all([](const auto& other) { return label_number(other).has_value(); });
}

} // namespace

bool is_possible_marker(std::string_view label) {
    // The markers are spelt as `label_key` normalises them.
    static const std::set<std::string> markers = {"na",     "n/a",    "n.a",    "<na>", "nan",     "-nan",    "null",
                                                  "none",   "\\n",    "#n/a",   "#na",  "#value!", "#div/0!", "#ref!",
                                                  "#name?", "#num!",  "#null!", "-",    "--",      "?",       ".",
                                                  "\u2013", "\u2014", "-1",     "-99",  "-100",    "-999",    "-9999"};
    return markers.contains(label_key(label));
}

MarkerMeaning judge_marker(const std::string& label, std::span<const std::string> others, bool bare_list) {
    if (const auto number = label_number(label)) {
        return judge_negative(*number, others, bare_list);
    }
    const bool fits = is_symbolic(label) ? std::ranges::any_of(others, is_symbolic) : resembles_classes(label, others);
    return fits ? MarkerMeaning::likely_class : MarkerMeaning::missing;
}

std::span<const double> score_markers() {
    static constexpr auto markers =
        std::to_array<double>({-999'999, -99'999, -9999, -999, -100, -99, -9, -1, 99, 999, 9999, 99'999, 999'999});
    return markers;
}

bool is_possible_score_marker(double number) {
    return std::ranges::binary_search(score_markers(), number);
}

MarkerMeaning judge_score_marker(double number, std::span<const float> scores) {
    // A file may have several markers, such as -1 and -999, or 99 and 999.
    std::vector<double> others;
    std::ranges::copy_if(scores, std::back_inserter(others), [](float own) { return !is_possible_score_marker(own); });
    if (others.size() < 2) {
        const bool is_far = !others.empty() && std::abs(number) > 20 * std::max(1.0, std::abs(others[0]));
        return is_far && std::ranges::count(scores, -number) == 0 ? MarkerMeaning::missing
                                                                  : MarkerMeaning::certain_class;
    }
    const double least = others.front();
    const double most = others.back();
    if (number > least && number < most) {
        return MarkerMeaning::certain_class;
    }
    // A price may well be 999, and above all others.
    const double gap = (number > most ? number - most : least - number) / (most - least);
    if (number > 0) {
        return gap > 5 ? MarkerMeaning::missing : gap > 1 ? MarkerMeaning::likely_class : MarkerMeaning::certain_class;
    }
    if (least < 0) {
        return number == -1 || gap <= 0.25 ? MarkerMeaning::certain_class
               : gap > 1                   ? MarkerMeaning::missing
                                           : MarkerMeaning::likely_class;
    }
    // The marker is the only negative value. A short scale may start at -1, or run from -100 to 100.
    const bool is_short_scale = others.size() < 4 && (most == -number || (number == -1 && (least == 0 || most < 1)));
    return is_short_scale ? MarkerMeaning::likely_class : MarkerMeaning::missing;
}

} // namespace eigenscope::data
