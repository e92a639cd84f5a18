#include "core/base/strings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

namespace eigenscope {
namespace {

template <typename Number>
std::optional<Number> parse_whole_text(std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> costs(to.size() + 1);
    std::iota(costs.begin(), costs.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = costs[0]++;
        for (std::size_t column = 1; column < costs.size(); ++column) {
            const std::size_t replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
            diagonal = std::exchange(costs[column], std::min({replaced, costs[column] + 1, costs[column - 1] + 1}));
        }
    }
    return costs.back();
}

} // namespace

std::string ascii_lower(std::string_view text) {
    std::string lowered(text);
    for (char& letter : lowered) {
        if (letter >= 'A' && letter <= 'Z') {
            letter += 'a' - 'A';
        }
    }
    return lowered;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view spaces = " \t\r\n\v\f";
    const auto first = text.find_first_not_of(spaces);
    return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(spaces) - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> parts;
    for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.emplace_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.emplace_back(text);
    return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    return fmt::to_string(fmt::join(parts, separator));
}

std::optional<double> parse_number(std::string_view text) {
    return parse_whole_text<double>(text);
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
    return parse_whole_text<std::int64_t>(text);
}

std::string unknown_name_message(std::string_view kind, std::string_view name, const std::vector<std::string>& known) {
    if (known.empty()) {
        return fmt::format("unknown {} '{}'; there are none to choose from", kind, name);
    }
    const auto nearest = std::ranges::min_element(known, {}, [&](const std::string& candidate) {
        return edit_distance(ascii_lower(name), ascii_lower(candidate));
    });
    return fmt::format("unknown {} '{}'; did you mean '{}'? Known: {}", kind, name, *nearest, join(known));
}

std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural) {
    if (count == 1) {
        return fmt::format("1 {}", noun);
    }
    return plural.empty() ? fmt::format("{} {}s", count, noun) : fmt::format("{} {}", count, plural);
}

std::string duration_text(double seconds) {
    const auto whole = std::llround(seconds);
    if (whole < 60) {
        return fmt::format("{} s", whole);
    }
    if (whole < 3600) {
        return fmt::format("{} min {:02} s", whole / 60, whole % 60);
    }
    return fmt::format("{} h {:02} min", whole / 3600, whole % 3600 / 60);
}

std::string bytes_text(std::uint64_t bytes) {
    for (const auto& [size, unit] : {std::pair(1e12, "TB"), {1e9, "GB"}, {1e6, "MB"}, {1e3, "kB"}}) {
        if (static_cast<double>(bytes) >= size) {
            return fmt::format("{:.1f} {}", static_cast<double>(bytes) / size, unit);
        }
    }
    return fmt::format("{} B", bytes);
}

} // namespace eigenscope
