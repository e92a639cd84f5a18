#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

// Converts a study file's values to and from one line of text.
namespace eigenscope::form {

/// Ties a field to a value. A value changes only when its field is edited, so the form loses nothing that it loaded.
struct Binding {
    std::function<std::string()> text;
    /// Throws InputError, and keeps the old value, if the text cannot be parsed.
    std::function<void(const std::string&)> assign;
};

/// Splits at commas. An item that contains a comma, an equals sign or a quote must be quoted, as in CSV.
std::vector<std::string> list_items(const std::string& text);
/// Splits at commas or spaces. Refuses "1,000", which would otherwise be read as 1 and 0.
std::vector<std::string> number_items(const std::string& text);

std::string text_of(const std::string& value);
std::string text_of(bool value);
std::string text_of(std::int64_t value);
std::string text_of(double value);
std::string text_of(const std::vector<std::string>& values);
std::string text_of(const std::vector<std::int64_t>& values);
std::string text_of(const std::vector<double>& values);
/// An empty list is written as "none".
std::string text_of(const std::optional<std::vector<std::string>>& values);
/// A mapping is written as "a = b, c = d".
std::string text_of(const std::map<std::string, std::string>& mapping);

void parse_into(const std::string& text, std::string& value);
void parse_into(const std::string& text, bool& value);
void parse_into(const std::string& text, std::int64_t& value);
void parse_into(const std::string& text, double& value);
void parse_into(const std::string& text, std::vector<std::string>& values);
/// "1-5" stands for 1, 2, 3, 4, 5.
void parse_into(const std::string& text, std::vector<std::int64_t>& values);
void parse_into(const std::string& text, std::vector<double>& values);
void parse_into(const std::string& text, std::optional<std::vector<std::string>>& values);
void parse_into(const std::string& text, std::map<std::string, std::string>& mapping);

template <typename Value>
std::string text_of(const std::optional<Value>& value) {
    return value ? text_of(*value) : std::string();
}

template <typename Value>
void parse_into(const std::string& text, std::optional<Value>& value) {
    parse_into(text, value.emplace());
}

/// An empty field leaves the key out. `value` must outlive the binding.
template <typename Value>
Binding bound_to(Value& value) {
    return {[&value] { return text_of(value); },
            [&value](const std::string& text) {
                Value parsed{};
                if (!text.empty()) {
                    parse_into(text, parsed);
                }
                value = std::move(parsed);
            }};
}

} // namespace eigenscope::form
