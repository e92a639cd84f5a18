#pragma once

#include "core/results/display/table.hpp"
#include "core/store/workspace.hpp"

namespace eigenscope::results {

/// How one of a study's tables goes into a paper. Like a saved figure, it takes in runs that come later.
struct TableSpec {
    std::string study;
    /// The table's file name.
    std::string table;
    /// The columns (by heading) and rows (by `row_key`) to keep, in this order. An empty list keeps all.
    std::vector<std::string> columns;
    std::vector<std::string> rows;
    /// The number of decimal places for every number that has decimals.
    std::optional<int> digits;
    /// Replacements for headings and labels, by their original text.
    std::map<std::string, std::string> labels;
    bool transposed = false;
    /// The width in LaTeX, as in Table.
    std::string width;
    std::optional<std::string> caption;

    bool operator==(const TableSpec&) const = default;
};

/// The words of the row's label columns.
std::string row_key(const Table& table, const std::vector<Cell>& row);

/// Applies the spec to the table. Columns and rows that the table no longer has are skipped.
Table arranged(const Table& table, const TableSpec& spec);

/// A workspace keeps one spec for each table of each study.
void save_table_spec(const store::Workspace& workspace, const TableSpec& spec);
/// Throws InputError for a damaged file or an unknown key.
std::optional<TableSpec> saved_table_spec(const store::Workspace& workspace, const std::string& study,
                                          const std::string& table);

} // namespace eigenscope::results
