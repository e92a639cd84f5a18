#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace eigenscope {

/// Lowers ASCII letters only, whatever the locale.
std::string ascii_lower(std::string_view text);

/// Removes leading and trailing ASCII white space.
std::string_view trimmed(std::string_view text);

/// Keeps empty parts.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// Parses the whole text as a number, whatever the locale. Returns nothing if it is not a number.
std::optional<double> parse_number(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);

/// "unknown <kind> 'x'; did you mean 'y'? Known: …", where y is the nearest of `known` by edit distance.
std::string unknown_name_message(std::string_view kind, std::string_view name, const std::vector<std::string>& known);

/// Formats a count, as in "1 run" or "2 runs". `plural` defaults to the noun with an s.
std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural = {});

/// Formats a duration, as in "45 s", "3 min 20 s" or "2 h 05 min".
std::string duration_text(double seconds);

/// Formats a size, as in "512 B", "90.9 MB" or "1.3 GB".
std::string bytes_text(std::uint64_t bytes);

} // namespace eigenscope
