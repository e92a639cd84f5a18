#pragma once

#include "core/data/table.hpp"

namespace eigenscope::data {

/// Columns by their position from 0.
struct ColumnChoice {
    /// One or two texts, each of one column or several to join.
    std::vector<std::vector<std::size_t>> texts;
    std::optional<std::size_t> label;
    /// In place of `label`: one for each label of the sets.
    std::vector<std::size_t> ticks;
    std::vector<std::size_t> kept;
    /// What was guessed.
    std::vector<std::string> notes;
};

/// Follows `options`, then well-known names, then what the values look like. Throws InputError, listing the
/// candidates, where that leaves more than one reading.
ColumnChoice choose_columns(Table& table, const ReadOptions& options);

/// Each text's columns as a user would name them: "title+body".
std::vector<std::string> text_column_names(const Table& table, const ColumnChoice& choice);

/// The label's column, or all of them joined by commas. Nothing without any.
std::optional<std::string> label_column_name(const Table& table, const ColumnChoice& choice);

/// Whether the table has a column of exactly that name, or each of those that "+" joins.
bool has_columns(Table& table, const std::string& joined);

/// Fills in the example's texts. Returns why the row cannot be used, to follow "line 7 "; empty if it can.
std::string read_texts(const Table& table, const ColumnChoice& choice, const ReadOptions& options, const Row& row,
                       Example& example);

/// Counts the rows that cannot be used, if the options allow skipping them.
class BadRows {
public:
    explicit BadRows(const ReadOptions& options) : options_(options) {}

    /// Throws InputError if they do not.
    void reject(const std::string& problem);
    /// Adds a note on them. Throws InputError if there were no others.
    void report(std::size_t good_rows, std::vector<std::string>& notes) const;
    std::size_t count() const { return count_; }

private:
    const ReadOptions& options_;
    std::size_t count_ = 0;
    std::string first_;
};

} // namespace eigenscope::data
