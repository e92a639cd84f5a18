#pragma once

#include "core/data/table.hpp"

namespace eigenscope::data {

/// Reads a table's labels in one of their forms. What a cell means depends on the others, so all rows are added first.
class LabelReader {
public:
    /// Gets each added row's label, or else its problem as a sentence without its full stop.
    using Outcome = std::function<void(std::string label, const std::string& problem)>;

    virtual ~LabelReader() = default;

    /// False for the blanks and markers that are all an unlabelled test set has.
    virtual bool holds_label(const Row& row) const = 0;
    /// Returns why the row cannot be added, to follow "line 7 "; empty if it was.
    virtual std::string add(const Row& row) = 0;
    /// Throws InputError for a fault of the whole column, which cannot be skipped.
    virtual void settle(Dataset& dataset, std::vector<std::string>& notes, const Outcome& outcome) = 0;
};

// The table and the options must outlive the readers.

std::unique_ptr<LabelReader> read_classes(const Table& table, std::size_t column, const ReadOptions& options);
std::unique_ptr<LabelReader> read_numbers(const Table& table, std::size_t column, const ReadOptions& options);
/// From lists or separated cells.
std::unique_ptr<LabelReader> read_sets(const Table& table, std::size_t column, const ReadOptions& options);
/// From one column a label.
std::unique_ptr<LabelReader> read_ticks(Table& table, std::vector<std::size_t> columns);

/// Whether a cell says that a row has its column's label. Nothing if it says neither.
std::optional<bool> tick_in(std::string_view cell);

} // namespace eigenscope::data
