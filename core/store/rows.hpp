#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace eigenscope::store {

/// One example of a split. Row i of a split's file is the one that a snapshot's `index` i means.
struct Row {
    /// Its position among the source file's rows.
    std::int64_t row = 0;
    std::string text;
    std::optional<std::string> text_pair;
    /// Empty for none.
    std::string label;
    /// The label that noise replaced.
    std::optional<std::string> true_label;
    /// The source's other columns.
    std::map<std::string, std::string> columns;
};

/// One JSON object a line.
std::string rows_text(const std::vector<Row>& rows);
/// The texts and labels, in order: what a RowsRef's hash is of. Run ids rest on it, so it never changes.
std::string rows_identity(const std::vector<Row>& rows);

/// As `rows_text`, with the format version in the first line.
void write_rows_file(const std::filesystem::path& path, const std::vector<Row>& rows);
std::vector<Row> read_rows_file(const std::filesystem::path& path);

} // namespace eigenscope::store
