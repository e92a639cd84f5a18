#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Cells that hold several labels.
namespace eigenscope::data {

/// The items of a list in brackets, as JSON, Python, NumPy and R write them. Nothing for any other cell.
std::optional<std::vector<std::string>> bracketed_items(std::string_view cell);

/// The position of the first of a column's distinct cells that joins labels, as "a|b" and "3,17" do. A class's own
/// name may hold a comma or a space, so those count only where the parts also occur apart.
std::optional<std::size_t> find_joined_labels(std::span<const std::string> cells);

/// Whether the commas in a column's distinct cells can only be decimal ones, as in 1,5 and 2,25.
bool has_decimal_commas(std::span<const std::string> cells);

/// The labels in each of a column's distinct cells, which are lists, rows of 1 and 0, or have one separator
/// throughout. Notes what it took that to be. Nothing for a cell that leaves them unsaid: a blank among lists, or a row
/// of 1 and 0 with a gap.
std::vector<std::optional<std::vector<std::string>>> label_sets(std::span<const std::string> cells,
                                                                std::vector<std::string>& notes);

} // namespace eigenscope::data
