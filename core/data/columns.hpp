#pragma once

#include "core/data/table.hpp"

namespace eigenscope::data {

/// The chosen columns, as positions counted from 0.
struct ColumnChoice {
    /// One or two texts. Each is one column, or several columns to join.
    std::vector<std::vector<std::size_t>> texts;
    std::optional<std::size_t> label;
    /// For multi-label data, one indicator column for each label. Used instead of `label`.
    std::vector<std::size_t> indicators;
    std::vector<std::size_t> kept;
    /// Notes that tell the user what was guessed.
    std::vector<std::string> notes;
};

/// Chooses by `options`, then by well-known names, then by what the values look like. Throws InputError, listing the
/// candidates, if the choice is still ambiguous.
ColumnChoice choose_columns(Table& table, const ReadOptions& options);

/// Returns each text's columns as a user would name them, such as "title+body".
std::vector<std::string> text_column_names(const Table& table, const ColumnChoice& choice);

/// Returns the label column's name, or the indicator columns' names joined by commas, or nothing if there are none.
std::optional<std::string> label_column_name(const Table& table, const ColumnChoice& choice);

/// Whether the table has a column with exactly that name or, for a name such as "title+body", one for each part.
bool has_columns(Table& table, const std::string& joined);

/// Fills in the example's texts. Returns why the row cannot be used, worded to follow "line 7 ", or an empty string.
std::string read_texts(const Table& table, const ColumnChoice& choice, const ReadOptions& options, const Row& row,
                       Example& example);

/// Counts the rows that cannot be used, if the options allow skipping them.
class BadRows {
public:
    explicit BadRows(const ReadOptions& options) : options_(options) {}

    /// Records a bad row. Throws InputError if the options do not allow skipping.
    void reject(const std::string& problem);
    /// Adds a note about the skipped rows. Throws InputError if no usable row is left.
    void report(std::size_t good_rows, std::vector<std::string>& notes) const;
    std::size_t count() const { return count_; }

private:
    const ReadOptions& options_;
    std::size_t count_ = 0;
    std::string first_;
};

} // namespace eigenscope::data
