#include "core/data/labels/labels.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/data/formats/encoding.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace eigenscope::data {

namespace {

/// Replaces a Unicode minus with the ASCII one, and removes a leading plus.
std::string with_plain_sign(std::string_view label) {
    constexpr std::string_view minus = "\u2212";
    if (label.starts_with(minus)) {
        return '-' + std::string(label.substr(minus.size()));
    }
    return std::string(label.substr(label.starts_with('+') && !label.starts_with("+-") ? 1 : 0));
}

std::optional<double> number_with(std::string_view cell, char decimal_mark, char separator) {
    auto text = with_plain_sign(cell);
    for (const std::string_view space : {" ", "\u00A0", "\u202F", "'"}) {
        for (auto at = text.find(space); at != std::string::npos; at = text.find(space, at)) {
            text.replace(at, space.size(), 1, separator);
        }
    }
    const auto whole = std::string_view(text).substr(0, text.find(decimal_mark));
    if (text.find(separator) == std::string::npos) {
        return label_number(text);
    }
    const auto groups = split(whole.substr(whole.starts_with('-') ? 1 : 0), separator);
    const auto is_digits = [](const std::string& group) {
        return group.find_first_not_of("0123456789") == std::string::npos;
    };
    const auto is_three = [](const std::string& group) { return group.size() == 3; };
    if (text.find(separator, whole.size()) != std::string::npos || groups[0].empty() || groups[0].size() > 3 ||
        groups[0][0] == '0' || !std::ranges::all_of(groups, is_digits) ||
        !std::all_of(groups.begin() + 1, groups.end(), is_three)) {
        return std::nullopt;
    }
    return label_number(join(split(text, separator), ""));
}

} // namespace

std::optional<double> label_number(std::string_view label) {
    auto pointed = with_plain_sign(label);
    std::ranges::replace(pointed, ',', '.');
    const auto number = parse_number(pointed);
    return number && std::isfinite(*number) ? number : std::nullopt;
}

Readings readings_of(std::string_view cell) {
    constexpr std::size_t longest_number = 400;
    return cell.size() > longest_number ? Readings()
                                        : Readings{number_with(cell, '.', ','), number_with(cell, ',', '.')};
}

std::string plain_spelling(std::string_view label) {
    const auto number = label_number(label);
    if (!number) {
        return std::string(label);
    }
    const auto point = label.find_first_of(".,");
    // "1,000" and "1.000" may be a thousand.
    const bool has_decimals = point != std::string_view::npos && label.size() - point != 4;
    const bool whole = std::abs(*number) < 1e15 && *number == std::trunc(*number);
    return has_decimals && whole ? std::to_string(std::llround(*number)) : with_plain_sign(label);
}

std::string label_key(std::string_view label) {
    auto key = plain_spelling(stripped(label));
    // A label made only of "." and "_", as in punctuation tagging, is left unchanged.
    if (key.find_first_not_of("._") == std::string::npos) {
        return key;
    }
    std::ranges::replace(key, '_', ' ');
    key.resize(key.size() - (key.ends_with('.') ? 1 : 0));
    return folded(key);
}

bool is_fraction(std::string_view label) {
    const auto number = label_number(label);
    return number && *number != std::trunc(*number);
}

std::vector<std::string> ordered_labels(std::vector<std::string> labels) {
    std::erase(labels, "");
    std::ranges::sort(labels);
    labels.erase(std::ranges::unique(labels).begin(), labels.end());
    if (std::ranges::all_of(labels, [](const auto& label) { return label_number(label).has_value(); })) {
        std::ranges::stable_sort(labels, {}, [](const auto& label) { return *label_number(label); });
    }
    return labels;
}

std::vector<std::string> label_names(std::span<const Example> examples) {
    std::unordered_set<std::string_view> names;
    for (const auto& example : examples) {
        if (example.label) {
            names.insert(*example.label);
        }
    }
    return ordered_labels({names.begin(), names.end()});
}

std::string score_text(double score) {
    // Adding 0 makes −0 into 0.
    return fmt::to_string(static_cast<float>(score) + 0.0F);
}

std::string set_text(std::vector<std::string> labels) {
    std::ranges::sort(labels);
    labels.erase(std::ranges::unique(labels).begin(), labels.end());
    return join(labels, std::string(1, spec::label_separator));
}

std::vector<std::string> set_items(std::string_view text) {
    return text.empty() ? std::vector<std::string>() : split(text, spec::label_separator);
}

LabelIndex::LabelIndex(std::span<const std::string> names) {
    for (int index = 0; index < std::ssize(names); ++index) {
        by_name_.try_emplace(names[index], index);
        by_key_.try_emplace(label_key(names[index]), index);
    }
}

std::optional<int> LabelIndex::find(std::string_view label) const {
    if (const auto exact = by_name_.find(std::string(label)); exact != by_name_.end()) {
        return exact->second;
    }
    const auto loose = by_key_.find(label_key(label));
    return loose != by_key_.end() ? std::optional(loose->second) : std::nullopt;
}

std::optional<int> find_label(std::span<const std::string> names, std::string_view label) {
    return LabelIndex(names).find(label);
}

std::string labels_text(std::span<const std::string> names) {
    constexpr std::size_t max_shown = 20;
    const auto shown = names.first(std::min(names.size(), max_shown));
    return join({shown.begin(), shown.end()}) +
           (names.size() > max_shown ? fmt::format(" and {} more", names.size() - max_shown) : "");
}

std::vector<int> label_indices(std::span<const Example> examples, std::span<const std::string> names,
                               std::string_view source) {
    const LabelIndex known(names);
    std::vector<int> indices;
    indices.reserve(examples.size());
    for (const auto& example : examples) {
        const auto index = example.label ? known.find(*example.label) : -1;
        if (!index) {
            throw InputError("{0} has the label {1}, which is none of the task's ({2}). Read it as one of them with "
                             "label_map = {{ {3} = {4} }} in the [[task]], or leave its rows out with "
                             "missing_label = {3} and skip_bad_rows = true",
                             source, excerpt(*example.label), labels_text(names), quoted_text(*example.label),
                             quoted_text(names.empty() ? "" : names.front()));
        }
        indices.push_back(*index);
    }
    return indices;
}

} // namespace eigenscope::data
