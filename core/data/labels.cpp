#include "core/data/labels.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/data/encoding.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace eigenscope::data {

namespace {

/// "1" for the "1.0" or "1,00" that pandas and spreadsheets write. "007" stays as it is.
std::string_view without_zero_decimals(std::string_view label) {
    const auto point = label.find_last_not_of('0');
    const bool padded = point != std::string_view::npos && point + 1 < label.size() &&
                        (label[point] == '.' || label[point] == ',') && parse_integer(label.substr(0, point));
    // "1,000" may be a thousand.
    return padded && label.size() - point != 4 ? label.substr(0, point) : label;
}

} // namespace

std::string label_key(std::string_view label) {
    std::string spaced(without_zero_decimals(stripped(label)));
    std::ranges::replace(spaced, '_', ' ');
    return folded(spaced);
}

bool is_fraction(std::string_view label) {
    std::string pointed(label);
    std::ranges::replace(pointed, ',', '.');
    const auto number = parse_number(pointed);
    return number && std::isfinite(*number) && *number != std::trunc(*number);
}

void unify_labels(std::span<Example> examples, std::vector<std::string>& notes) {
    std::map<std::string, std::size_t> counts;
    for (const auto& example : examples) {
        ++counts[*example.label];
    }
    // Of equally common spellings the later wins, which is the one in lower case.
    std::map<std::string, std::string> commonest;
    for (const auto& [spelling, count] : counts) {
        auto& best = commonest.try_emplace(label_key(spelling), spelling).first->second;
        best = count >= counts[best] ? spelling : best;
    }
    std::map<std::string, std::string> changes;
    for (const auto& [spelling, count] : counts) {
        if (const auto name = without_zero_decimals(commonest[label_key(spelling)]); name != spelling) {
            changes[spelling] = name;
            notes.push_back(
                fmt::format("Read the label {} as {} in {}.", excerpt(spelling), excerpt(name), counted(count, "row")));
        }
    }
    for (auto& example : examples) {
        if (const auto change = changes.find(*example.label); change != changes.end()) {
            example.label = change->second;
        }
    }
}

std::vector<std::string> label_names(std::span<const Example> examples) {
    std::set<std::string> names;
    for (const auto& example : examples) {
        if (example.label) {
            names.insert(*example.label);
        }
    }
    return {names.begin(), names.end()};
}

std::optional<int> find_label(std::span<const std::string> names, std::string_view label) {
    auto found = std::ranges::find(names, label);
    if (found == names.end()) {
        found = std::ranges::find(names, label_key(label), label_key);
    }
    return found != names.end() ? std::optional(static_cast<int>(found - names.begin())) : std::nullopt;
}

std::vector<int> label_indices(std::span<const Example> examples, std::span<const std::string> names,
                               std::string_view source) {
    std::map<std::string, int> index_of;
    for (const auto& label : label_names(examples)) {
        const auto index = find_label(names, label);
        if (!index) {
            throw InputError(
                "{} has the label {}, which is none of the task's ({}); rename it, or map it with label_map", source,
                excerpt(label), join({names.begin(), names.end()}));
        }
        index_of[label] = *index;
    }
    std::vector<int> indices;
    indices.reserve(examples.size());
    for (const auto& example : examples) {
        indices.push_back(example.label ? index_of[*example.label] : -1);
    }
    return indices;
}

} // namespace eigenscope::data
