#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace eigenscope::store {

/// One example of a split. A snapshot's `index` holds positions in the split's file of these rows.
struct Row {
    /// The row's position in the source file.
    std::int64_t row = 0;
    std::string text;
    std::optional<std::string> text_pair;
    /// Empty if the row has no label.
    std::string label;
    /// The original label, if label noise replaced it.
    std::optional<std::string> true_label;
    /// The source's other columns.
    std::map<std::string, std::string> columns;
    /// The hard negatives of a training pair.
    std::vector<std::string> negatives;
};

/// Returns the rows as JSON Lines.
std::string rows_text(const std::vector<Row>& rows);
/// The texts and labels in order, from which a RowsRef's hash is computed. Run ids depend on this format, so it must
/// never change.
std::string rows_identity(const std::vector<Row>& rows);

/// Writes `rows_text`, with the format version in the first line. Rows that `are_public` hold nothing of the user's, so
/// their file is not restricted as the user's sources are.
void write_rows_file(const std::filesystem::path& path, const std::vector<Row>& rows, bool are_public = false);
std::vector<Row> read_rows_file(const std::filesystem::path& path);

} // namespace eigenscope::store
