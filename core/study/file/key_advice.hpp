#pragma once

#include <string>
#include <string_view>
#include <vector>

// What to tell someone whose study file cannot be read. Private to core/study.
namespace eigenscope::study {

/// For a key that is not among the `known` ones of its table: its name here if another tool calls it so, the table that
/// it belongs in, or else the nearest spelling.
std::string unknown_key_message(const std::string& key, const std::vector<std::string>& known);

/// Names the characters in a line that a word processor put in place of ASCII's. Empty if there are none.
std::string typography_advice(std::string_view line);

} // namespace eigenscope::study
