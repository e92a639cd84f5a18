#include "core/store/rows.hpp"

#include "core/base/audience.hpp"
#include "core/store/json.hpp"

#include <sstream>

namespace eigenscope::store {

STORED_FIELDS(Row, row, text, text_pair, label, true_label, columns, negatives)

std::string rows_text(const std::vector<Row>& rows) {
    std::string text;
    for (const auto& row : rows) {
        Json object = row;
        for (const auto* optional_key : {"text_pair", "true_label", "columns", "negatives"}) {
            if (object[optional_key].empty()) {
                object.erase(optional_key);
            }
        }
        text += json_text(object);
        text += '\n';
    }
    return text;
}

std::string rows_identity(const std::vector<Row>& rows) {
    std::string content;
    for (const auto& row : rows) {
        // Length prefixes keep the fields apart, whatever they contain.
        const auto pair = row.text_pair.value_or("");
        content += fmt::format("{}:{}{}:{}{}:{}", row.text.size(), row.text, row.text_pair ? std::ssize(pair) : -1,
                               pair, row.label.size(), row.label);
        for (const auto& negative : row.negatives) {
            content += fmt::format("not {}:{}", negative.size(), negative);
        }
    }
    return content;
}

void write_rows_file(const std::filesystem::path& path, const std::vector<Row>& rows, bool are_public) {
    const auto text = with_version_in_first_line(rows_text(rows));
    are_public ? write_public_file(path, text) : write_file(path, text);
}

std::vector<Row> read_rows_file(const std::filesystem::path& path) {
    add_source(path);
    std::vector<Row> rows;
    std::istringstream lines(read_file(path));
    try {
        for (std::string line; std::getline(lines, line);) {
            rows.push_back(parse_line(line, path).get<Row>());
        }
    } catch (const Json::exception& error) {
        throw InputError("{} is damaged at line {}: {}. Delete it and run the study again", path.string(),
                         rows.size() + 1, cause_of(error));
    }
    return rows;
}

} // namespace eigenscope::store
