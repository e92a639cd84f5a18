#pragma once

#include "core/data/table.hpp"

namespace eigenscope::data {

/// Columns by their position from 0.
struct ColumnChoice {
    /// One or two texts, each of one column or several to join.
    std::vector<std::vector<std::size_t>> texts;
    std::optional<std::size_t> label;
    std::vector<std::size_t> kept;
    /// What was guessed.
    std::vector<std::string> notes;
};

/// Follows `options`, then well-known names, then what the values look like. Throws InputError, listing the
/// candidates, where that leaves more than one reading.
ColumnChoice choose_columns(Table& table, const ReadOptions& options);

/// Each text's columns as a user would name them: "title+body".
std::vector<std::string> text_column_names(const Table& table, const ColumnChoice& choice);

} // namespace eigenscope::data
