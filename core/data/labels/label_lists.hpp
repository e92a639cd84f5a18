#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Parses cells that hold several labels.
namespace eigenscope::data {

/// Returns the items of a list in brackets, as JSON, Python, NumPy and R write it, or nothing for any other cell.
std::optional<std::vector<std::string>> bracketed_items(std::string_view cell);

/// Returns the position of the first of a column's distinct cells that joins labels, as "a|b" and "3,17" do. A class
/// name may contain a comma or a space, so these are separators only if the parts also occur separately.
std::optional<std::size_t> find_joined_labels(std::span<const std::string> cells);

/// Whether the commas in a column's distinct cells can only be decimal ones, as in 1,5 and 2,25.
bool has_decimal_commas(std::span<const std::string> cells);

/// Returns the labels in each of a column's distinct cells, and notes the format that it found. The cells are lists,
/// rows of 1 and 0, or names with one separator throughout. An entry is unset if the cell's labels are missing, as with
/// a blank among lists or a gap in a row of 1 and 0.
std::vector<std::optional<std::vector<std::string>>> label_sets(std::span<const std::string> cells,
                                                                std::vector<std::string>& notes);

} // namespace eigenscope::data
