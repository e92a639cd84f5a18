#include "widgets/form/binding.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::form {
namespace {

constexpr std::int64_t longest_range = 1000;

std::string quoted_if_needed(const std::string& item) {
    if (!item.empty() && item.find_first_of(",=\"") == std::string::npos && trimmed(item) == item) {
        return item;
    }
    return '"' + join(split(item, '"'), "\"\"") + '"';
}

std::string unquoted(std::string_view item) {
    item = trimmed(item);
    if (item.size() < 2 || item.front() != '"' || item.back() != '"') {
        return std::string(item);
    }
    std::string plain;
    for (std::size_t at = 1; at + 1 < item.size(); at += item[at] == '"' ? 2 : 1) {
        plain += item[at];
    }
    return plain;
}

/// The parts keep their quotes. Blank ones are left out, so that a trailing comma is no error while one types.
std::vector<std::string> split_outside_quotes(const std::string& text, char separator) {
    std::vector<std::string> parts(1);
    bool inside_quotes = false;
    for (const char letter : text) {
        inside_quotes = inside_quotes != (letter == '"');
        if (letter == separator && !inside_quotes) {
            parts.emplace_back();
        } else {
            parts.back() += letter;
        }
    }
    if (inside_quotes) {
        throw InputError("a quote is not closed");
    }
    std::erase_if(parts, [](const std::string& part) { return trimmed(part).empty(); });
    return parts;
}

template <typename Number>
std::string numbers_text(const std::vector<Number>& numbers) {
    std::vector<std::string> items;
    items.reserve(numbers.size());
    for (const auto number : numbers) {
        items.push_back(text_of(number));
    }
    return join(items);
}

void append_range(const std::string& range, std::size_t dash, std::vector<std::int64_t>& values) {
    const auto first = parse_integer(range.substr(0, dash));
    const auto last = parse_integer(range.substr(dash + 1));
    if (!first || !last || *last < *first || *last - *first >= longest_range) {
        throw InputError("'{}' is neither a whole number nor a rising range of up to {}, such as 1-5", range,
                         longest_range);
    }
    for (std::int64_t offset = 0; offset <= *last - *first; ++offset) {
        values.push_back(*first + offset);
    }
}

} // namespace

std::vector<std::string> list_items(const std::string& text) {
    auto items = split_outside_quotes(text, ',');
    std::ranges::transform(items, items.begin(), unquoted);
    return items;
}

std::vector<std::string> number_items(const std::string& text) {
    auto spaced = text;
    std::ranges::replace(spaced, ',', ' ');
    auto items = split_outside_quotes(spaced, ' ');
    for (const auto& item : items) {
        if (item.size() > 1 && item.front() == '0' && parse_integer(item)) {
            throw InputError("commas separate values here; write 1000 for a thousand and 0.05 for a fraction");
        }
    }
    return items;
}

std::string text_of(const std::string& value) {
    return value;
}

std::string text_of(bool value) {
    return value ? "true" : "false";
}

std::string text_of(std::int64_t value) {
    return std::to_string(value);
}

std::string text_of(double value) {
    return fmt::format("{}", value);
}

std::string text_of(const std::vector<std::string>& values) {
    auto items = values;
    std::ranges::transform(items, items.begin(), quoted_if_needed);
    return join(items);
}

std::string text_of(const std::vector<std::int64_t>& values) {
    return numbers_text(values);
}

std::string text_of(const std::vector<double>& values) {
    return numbers_text(values);
}

std::string text_of(const std::optional<std::vector<std::string>>& values) {
    if (!values) {
        return {};
    }
    return values->empty() ? "none" : text_of(*values);
}

std::string text_of(const std::map<std::string, std::string>& mapping) {
    std::vector<std::string> pairs;
    pairs.reserve(mapping.size());
    for (const auto& [from, to] : mapping) {
        pairs.push_back(quoted_if_needed(from) + " = " + quoted_if_needed(to));
    }
    return join(pairs);
}

void parse_into(const std::string& text, std::string& value) {
    value = text;
}

void parse_into(const std::string& text, bool& value) {
    if (text != "true" && text != "false") {
        throw InputError("write true or false, not '{}'", text);
    }
    value = text == "true";
}

void parse_into(const std::string& text, std::int64_t& value) {
    const auto parsed = parse_integer(text);
    if (!parsed || *parsed < 0) {
        throw InputError("'{}' is not a whole number of 0 or more", text);
    }
    value = *parsed;
}

void parse_into(const std::string& text, double& value) {
    const auto parsed = parse_number(text);
    if (!parsed || !std::isfinite(*parsed)) {
        throw InputError("'{}' is not a number such as 0.1", text);
    }
    value = *parsed;
}

void parse_into(const std::string& text, std::vector<std::string>& values) {
    values = list_items(text);
}

void parse_into(const std::string& text, std::vector<std::int64_t>& values) {
    for (const auto& item : number_items(text)) {
        if (const auto dash = item.find('-'); dash != std::string::npos && dash > 0) {
            append_range(item, dash, values);
        } else {
            parse_into(item, values.emplace_back());
        }
    }
}

void parse_into(const std::string& text, std::vector<double>& values) {
    for (const auto& item : number_items(text)) {
        parse_into(item, values.emplace_back());
    }
}

void parse_into(const std::string& text, std::optional<std::vector<std::string>>& values) {
    values = text == "none" ? std::vector<std::string>() : list_items(text);
}

void parse_into(const std::string& text, std::map<std::string, std::string>& mapping) {
    for (const auto& pair : split_outside_quotes(text, ',')) {
        const auto sides = split_outside_quotes(pair, '=');
        if (sides.size() != 2) {
            throw InputError("'{}' is not a pair such as neutral = non-entailment", trimmed(pair));
        }
        if (!mapping.emplace(unquoted(sides[0]), unquoted(sides[1])).second) {
            throw InputError("'{}' is mapped twice; keep one", unquoted(sides[0]));
        }
    }
}

} // namespace eigenscope::form
