#pragma once

#include "core/data/column_names.hpp"
#include "core/data/column_profile.hpp"
#include "core/data/columns.hpp"

// What the guesses of a table's texts and of its labels share. Private to core/data.
namespace eigenscope::data {

using Columns = std::vector<std::size_t>;

/// A table's columns, with those that are chosen so far.
class ColumnSurvey {
public:
    ColumnSurvey(Table& table, const ColumnChoice& choice) : table_(table), choice_(choice) {}

    const Table& table() const { return table_; }
    const std::string& name(std::size_t column) const { return table_.column_names[column]; }

    /// Over the whole file, as its first rows may all be of one class.
    const ColumnProfile& profile(std::size_t column);
    /// The sound ones. Known once a profile has been asked for.
    std::size_t rows() const { return rows_; }

    /// Those not yet chosen that pass the test.
    Columns free_columns(const std::function<bool(std::size_t)>& test) const;
    Columns named_any_of(const NameList& keys) const;
    bool is_text(std::size_t column) const;

    /// For a message.
    std::string listed(const Columns& columns, std::string_view separator = ", ") const;

private:
    Table& table_;
    const ColumnChoice& choice_;
    /// Made on first use, as well-known names spare a pass over the file.
    std::vector<ColumnProfile> profiles_;
    std::size_t rows_ = 0;
};

/// Fills in the label's column or columns, if any look like it, and notes the guess. Throws InputError, listing the
/// candidates, if several do.
void guess_label(ColumnSurvey& survey, const ReadOptions& options, ColumnChoice& choice);

} // namespace eigenscope::data
