#include "core/data/labels/label_lists.hpp"

#include "core/base/strings.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/labels/label_markers.hpp"
#include "core/data/labels/label_reader.hpp"
#include "core/data/labels/labels.hpp"
#include "core/data/limits.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace eigenscope::data {

namespace {

using Items = std::vector<std::string>;

/// Splits a cell and drops empty parts. A separator in round brackets, as in "Cause-Effect(e1,e2)", is ignored.
Items parts_of(std::string_view cell, std::string_view separators) {
    Items parts(1);
    int depth = 0;
    for (const char byte : cell) {
        depth += byte == '(' ? 1 : byte == ')' ? -1 : 0;
        if (depth <= 0 && separators.find(byte) != std::string_view::npos) {
            parts.emplace_back();
        } else {
            parts.back() += byte;
        }
    }
    std::ranges::transform(parts, parts.begin(), [](const auto& part) { return std::string(stripped(part)); });
    std::erase(parts, "");
    return parts;
}

/// Splits a cell, unless it is a missing-label marker such as "N/A".
Items unless_marker(const std::string& cell, std::string_view separator) {
    return is_possible_marker(cell) ? Items{cell} : parts_of(cell, separator);
}

std::optional<Items> json_items(std::string_view cell) {
    if (std::cmp_greater(std::ranges::count(cell, '[') + std::ranges::count(cell, '{'), max_json_depth)) {
        return std::nullopt;
    }
    const auto list = nlohmann::json::parse(cell, nullptr, false);
    if (!list.is_array()) {
        return std::nullopt;
    }
    Items items;
    for (const auto& item : list) {
        items.push_back(item.is_string() ? item.get<std::string>() : item.is_null() ? "nan" : item.dump());
    }
    return items;
}

/// Parses items such as 'a', "b" or 'a' 'b'. Python and R write nan, None and NA among them without quotes.
std::optional<Items> quoted_items(std::string_view inside) {
    Items items;
    while (!inside.empty()) {
        const bool is_quoted = inside[0] == '\'' || inside[0] == '"';
        const auto end = is_quoted ? inside.find(inside[0], 1) : std::min(inside.find_first_of(", \n"), inside.size());
        const auto word = inside.substr(0, end);
        if (is_quoted ? end == std::string_view::npos : word != "nan" && word != "None" && word != "NA") {
            return std::nullopt;
        }
        items.emplace_back(is_quoted ? word.substr(1) : "nan");
        inside.remove_prefix(std::min(inside.find_first_not_of(", \n", end + 1), inside.size()));
    }
    return items;
}

bool is_number_or_truth(const std::string& item) {
    const auto lower = ascii_lower(item);
    return label_number(item) || lower == "true" || lower == "false";
}

bool is_number_or_gap(const std::string& item) {
    return is_number_or_truth(item) || item == "nan";
}

/// Whether cells such as "3,17", beside whole numbers, are lists of ids rather than numbers with a decimal comma.
bool joins_numbers(std::span<const std::string> cells) {
    bool any_whole = false;
    bool ascending = true;
    for (const auto& cell : cells) {
        const auto parts = split(cell, ',');
        any_whole = any_whole || parse_integer(cell);
        if (parts.size() == 2 && label_number(cell)) {
            if (parts[1].starts_with('0') && !is_fraction(cell)) {
                continue;
            }
            ascending = ascending && !parts[1].starts_with('0') && parse_integer(parts[0]) < parse_integer(parts[1]);
        }
    }
    return any_whole && ascending && !has_decimal_commas(cells);
}

/// Returns the separator of labels, or an empty string if no cell has several. A name may contain a space or a slash,
/// so such a character is a separator only if splitting on it gives fewer labels than there are distinct cells.
std::string_view separator_in(std::span<const std::string> cells) {
    constexpr std::string_view listing = "|;,\n";
    for (const std::string_view separator : {"|", ";", ",", "\n", "/", "+", "&", " "}) {
        std::unordered_set<std::string> parts;
        bool parted = false;
        for (const auto& cell : cells) {
            const auto own = bracketed_items(cell) ? Items() : unless_marker(cell, separator);
            parted = parted || own.size() > 1;
            parts.insert(own.begin(), own.end());
        }
        if (parted && (listing.find(separator) != std::string_view::npos || parts.size() < cells.size())) {
            return separator;
        }
    }
    return {};
}

/// Returns the width of indicator rows such as [0, 1, 0, 1], or 0 if the cells are not such rows. A list of label names
/// would not repeat a name as these do.
std::size_t indicator_width(const std::vector<Items>& sets) {
    const auto is_gap = [](const std::string& item) { return is_possible_marker(item); };
    const auto is_entry = [&](const std::string& item) { return yes_or_no(item).has_value() || is_gap(item); };
    std::size_t width = 0;
    std::size_t rows = 0;
    for (const auto& items : sets) {
        if (std::ranges::all_of(items, is_gap)) {
            continue;
        }
        if ((rows++ > 0 && items.size() != width) || !std::ranges::all_of(items, is_entry)) {
            return 0;
        }
        width = items.size();
    }
    return rows > 1 && width > 1 ? width : 0;
}

/// Returns the positions of the ones in an indicator row, or nothing if an entry is missing.
std::optional<Items> indicated_labels(const Items& row, std::size_t width) {
    Items labels;
    for (std::size_t position = 0; position < width; ++position) {
        const auto tick = position < row.size() ? yes_or_no(row[position]) : std::nullopt;
        if (!tick) {
            return std::nullopt;
        }
        if (*tick) {
            labels.push_back(std::to_string(position));
        }
    }
    return labels;
}

} // namespace

bool has_decimal_commas(std::span<const std::string> cells) {
    std::set<std::string> wholes;
    std::set<std::string> endings;
    for (const auto& cell : cells) {
        if (const auto parts = split(cell, ','); parts.size() == 2 && is_fraction(cell)) {
            if (parts[1].starts_with('0') || parts[0].starts_with('-')) {
                return true;
            }
            wholes.insert(parts[0]);
            endings.insert(parts[1]);
        }
    }
    // These are the decimals of halves and quarters.
    const std::set<std::string> usual = {"25", "5", "50", "75"};
    return wholes.size() > 1 && std::ranges::includes(usual, endings) &&
           std::ranges::all_of(cells, [](const auto& cell) { return cell.empty() || label_number(cell); });
}

std::vector<std::optional<Items>> label_sets(std::span<const std::string> cells, std::vector<std::string>& notes) {
    constexpr std::string_view fasttext_prefix = "__label__";
    const auto is_fasttext = [&](const std::string& cell) { return cell.starts_with(fasttext_prefix); };
    const auto separator = std::ranges::any_of(cells, is_fasttext) ? " " : separator_in(cells);
    std::vector<Items> sets;
    bool has_empty_list = false;
    bool has_lists = false;
    bool has_bare_labels = false;
    for (const auto& cell : cells) {
        const auto list = bracketed_items(cell);
        has_lists = has_lists || list;
        has_empty_list = has_empty_list || (list && list->empty());
        has_bare_labels = has_bare_labels || (!list && !cell.empty() && !is_possible_marker(cell));
        auto& items = sets.emplace_back(list ? *list : unless_marker(cell, separator));
        for (auto& item : items) {
            item = std::string(stripped(item).substr(is_fasttext(item) ? fasttext_prefix.size() : 0));
        }
        std::erase(items, "");
    }
    const auto width = indicator_width(sets);
    if (width > 0) {
        notes.push_back(
            fmt::format("Read each cell as a 1 or 0 for each of {} labels, and named those from 0.", width));
    } else if (!separator.empty()) {
        notes.push_back(
            fmt::format("Split the labels at {}.", separator == "\n" ? "a line break" : excerpt(separator)));
    }
    // Programs that write lists use [] for an empty list, and a blank for a missing one.
    const bool blank_is_missing = has_empty_list || (has_lists && !has_bare_labels);
    std::vector<std::optional<Items>> stated(cells.size());
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        if (width > 0) {
            stated[cell] = indicated_labels(sets[cell], width);
        } else if (!cells[cell].empty() || !blank_is_missing) {
            stated[cell] = std::move(sets[cell]);
        }
    }
    return stated;
}

std::optional<Items> bracketed_items(std::string_view cell) {
    if (cell == "character(0)" || cell == "set()") {
        return Items();
    }
    cell.remove_prefix(cell.starts_with("c(") ? 1 : 0);
    const auto kind = cell.size() < 2 ? std::string_view::npos : std::string_view("[({").find(cell.front());
    if (kind == std::string_view::npos || cell.back() != "])}"[kind]) {
        return std::nullopt;
    }
    if (auto items = json_items(cell)) {
        return items;
    }
    const auto inside = stripped(cell.substr(1, cell.size() - 2));
    // "(None)" and "[NA]" may be names.
    const bool has_quotes = inside.empty() || inside.find_first_of("'\"") != std::string_view::npos;
    if (auto items = has_quotes ? quoted_items(inside) : std::nullopt) {
        return items;
    }
    if (auto items = parts_of(inside, ", \n"); std::ranges::all_of(items, is_number_or_gap)) {
        // "(1)" is a name, and "(1,)" a tuple.
        return kind == 0 || items.size() > 1 || inside.ends_with(',') ? std::optional(items) : std::nullopt;
    }
    // "(other)" and "[a] or [b]" are names.
    return kind == 0 && inside.find_first_of("[]") == std::string_view::npos ? std::optional(parts_of(inside, ","))
                                                                             : std::nullopt;
}

std::optional<std::size_t> find_joined_labels(std::span<const std::string> cells) {
    constexpr std::string_view listing = ",;|";
    std::unordered_set<std::string> alone;
    std::unordered_map<std::string, std::size_t> occurrences;
    for (const auto& cell : cells) {
        alone.insert(label_key(cell));
        std::ranges::for_each(parts_of(cell, listing), [&](const auto& part) { ++occurrences[label_key(part)]; });
    }
    const auto stands_alone = [&](const std::string& part) { return alone.contains(label_key(part)); };
    const auto recurs = [&](const std::string& part) { return occurrences.at(label_key(part)) > 1; };
    const bool of_numbers = joins_numbers(cells);
    const auto is_joined = [&](const std::string& cell) {
        if (label_number(cell)) {
            return of_numbers && is_fraction(cell) && cell.find(',') != std::string::npos;
        }
        if (const auto parts = parts_of(cell, listing); parts.size() > 1) {
            const bool as_in_prose = cell.find(", ") != std::string::npos || cell.find("; ") != std::string::npos;
            return cell.find('|') != std::string::npos || std::ranges::all_of(parts, recurs) ||
                   std::ranges::all_of(parts, is_number_or_truth) ||
                   (!as_in_prose && std::ranges::any_of(parts, stands_alone));
        }
        return std::ranges::any_of(std::initializer_list<std::string_view>{" \n", "/", "+", "&"}, [&](auto separators) {
            const auto parts = parts_of(cell, separators);
            const bool bits = parts.size() > 2 && cell.find_first_not_of("01 ") == std::string::npos;
            return bits || (parts.size() > 1 && std::ranges::all_of(parts, stands_alone));
        });
    };
    const auto found = std::ranges::find_if(cells, is_joined);
    return found != cells.end() ? std::optional<std::size_t>(found - cells.begin()) : std::nullopt;
}

} // namespace eigenscope::data
