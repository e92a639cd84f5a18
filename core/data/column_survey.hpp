#pragma once

#include "core/data/column_names.hpp"
#include "core/data/column_profile.hpp"
#include "core/data/columns.hpp"

// Code shared by the guesses of a table's text columns and label columns. Private to core/data.
namespace eigenscope::data {

using Columns = std::vector<std::size_t>;

/// A table's columns, and which of them have been chosen so far.
class ColumnSurvey {
public:
    ColumnSurvey(Table& table, const ColumnChoice& choice) : table_(table), choice_(choice) {}

    const Table& table() const { return table_; }
    const std::string& name(std::size_t column) const { return table_.column_names[column]; }

    /// Profiles the column over the whole file, since the first rows may all be of one class.
    const ColumnProfile& profile(std::size_t column);
    /// Returns the number of readable rows. It is valid only after `profile` has been called.
    std::size_t rows() const { return rows_; }

    /// Returns the columns that have not been chosen and that pass the test.
    Columns free_columns(const std::function<bool(std::size_t)>& test) const;
    Columns named_any_of(const NameList& keys) const;
    bool is_text(std::size_t column) const;

    /// Lists the columns' names for a message.
    std::string listed(const Columns& columns, std::string_view separator = ", ") const;

private:
    Table& table_;
    const ColumnChoice& choice_;
    /// Computed on first use, since well-known column names make this pass over the file unnecessary.
    std::vector<ColumnProfile> profiles_;
    std::size_t rows_ = 0;
};

/// Fills in the label column or columns, if any look like labels, and notes the guess. Throws InputError, listing the
/// candidates, if the choice is ambiguous.
void guess_label(ColumnSurvey& survey, const ReadOptions& options, ColumnChoice& choice);

} // namespace eigenscope::data
