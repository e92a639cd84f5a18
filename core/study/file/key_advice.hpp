#pragma once

#include <string>
#include <string_view>
#include <vector>

// Advice for errors in a study file. Private to core/study.
namespace eigenscope::study {

/// Returns the message for a key that is not among its table's `known` keys. It suggests Eigenscope's name for another
/// tool's key, the table that the key belongs in, or else the nearest spelling.
std::string unknown_key_message(const std::string& key, const std::vector<std::string>& known);

/// Returns advice on the characters that a word processor put in place of ASCII ones, or an empty string if there are
/// none.
std::string typography_advice(std::string_view line);

} // namespace eigenscope::study
