#pragma once

#include "core/data/table.hpp"

namespace eigenscope::data {

/// Reads a table's labels as classes, numbers or sets. What a cell means depends on the other cells, so all rows are
/// added first.
class LabelReader {
public:
    /// Receives each added row's label, or else its problem as a sentence without a full stop.
    using Outcome = std::function<void(std::string label, const std::string& problem)>;

    virtual ~LabelReader() = default;

    /// Returns false for the blanks and markers that fill the label column of an unlabelled test set.
    virtual bool holds_label(const Row& row) const = 0;
    /// Returns why the row cannot be added, worded to follow "line 7 ", or an empty string if it was added.
    virtual std::string add(const Row& row) = 0;
    /// Throws InputError for a fault of the whole column, which cannot be skipped.
    virtual void settle(Dataset& dataset, std::vector<std::string>& notes, const Outcome& outcome) = 0;
};

// The table and the options must outlive the readers.

std::unique_ptr<LabelReader> read_classes(const Table& table, std::size_t column, const ReadOptions& options);
std::unique_ptr<LabelReader> read_numbers(const Table& table, std::size_t column, const ReadOptions& options);
/// Reads sets of labels from one column, whose cells are lists or separated names.
std::unique_ptr<LabelReader> read_sets(const Table& table, std::size_t column, const ReadOptions& options);
/// Reads sets of labels from indicator columns, one for each label.
std::unique_ptr<LabelReader> read_indicators(Table& table, std::vector<std::size_t> columns);

/// Reads a cell of an indicator column as yes or no. Returns nothing if it is neither.
std::optional<bool> yes_or_no(std::string_view cell);

} // namespace eigenscope::data
