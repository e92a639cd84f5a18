#include "core/data/labels.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/data/encoding.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace eigenscope::data {

namespace {

/// With a decimal point or comma.
std::optional<double> number_in(std::string_view label) {
    std::string pointed(label);
    std::ranges::replace(pointed, ',', '.');
    const auto number = parse_number(pointed);
    return number && std::isfinite(*number) ? number : std::nullopt;
}

std::map<std::string, std::size_t> count_labels(std::span<const Example> examples) {
    std::map<std::string, std::size_t> counts;
    for (const auto& example : examples) {
        ++counts[*example.label];
    }
    return counts;
}

/// "1" for the "1.0", "1,00" or "1.0e+00" that pandas, spreadsheets and NumPy write. "007" stays as it is.
std::string plain_spelling(std::string_view label) {
    const auto point = label.find_first_of(".,");
    // "1,000" and "1.000" may be a thousand.
    if (point == std::string_view::npos || label.size() - point == 4) {
        return std::string(label);
    }
    const auto number = number_in(label);
    const bool whole = number && std::abs(*number) < 1e15 && *number == std::trunc(*number);
    return whole ? std::to_string(std::llround(*number)) : std::string(label);
}

/// A class of one row is often a slip, such as a misspelling, a total or a spreadsheet's error.
void note_lone_labels(std::span<const Example> examples, std::vector<std::string>& notes) {
    constexpr std::size_t max_shown = 5;
    const auto counts = count_labels(examples);
    std::vector<std::string> lone;
    for (const auto& [label, count] : counts) {
        if (count == 1) {
            lone.push_back(excerpt(label));
        }
    }
    if (!lone.empty() && examples.size() >= 2 * counts.size()) {
        const auto total = lone.size();
        lone.resize(std::min(total, max_shown));
        notes.push_back(fmt::format("{} only one row: {}{}.", counted(total, "class has", "classes have"), join(lone),
                                    total > max_shown ? ", …" : ""));
    }
}

} // namespace

std::string label_key(std::string_view label) {
    auto key = plain_spelling(stripped(label));
    // A label of symbols alone, as in tagging punctuation, is what it is.
    if (key.find_first_not_of("._") == std::string::npos) {
        return key;
    }
    std::ranges::replace(key, '_', ' ');
    key.resize(key.size() - (key.ends_with('.') ? 1 : 0));
    return folded(key);
}

bool is_fraction(std::string_view label) {
    const auto number = number_in(label);
    return number && *number != std::trunc(*number);
}

void unify_labels(std::span<Example> examples, std::vector<std::string>& notes) {
    const auto counts = count_labels(examples);
    // Of equally common spellings the later wins, which is the one in lower case.
    std::map<std::string, std::string> commonest;
    for (const auto& [spelling, count] : counts) {
        auto& best = commonest.try_emplace(label_key(spelling), spelling).first->second;
        best = count >= counts.at(best) ? spelling : best;
    }
    std::map<std::string, std::string> changes;
    for (const auto& [spelling, count] : counts) {
        if (const auto name = plain_spelling(commonest[label_key(spelling)]); name != spelling) {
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
    note_lone_labels(examples, notes);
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
