#pragma once

#include <cstdint>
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
/// `source` names the file in errors.
std::vector<Row> parse_rows(const std::string& text, const std::string& source);

} // namespace eigenscope::store
