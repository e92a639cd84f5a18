#include "core/store/rows.hpp"

#include "core/store/json.hpp"

#include <sstream>

namespace eigenscope::store {

STORED_FIELDS(Row, row, text, text_pair, label, true_label, columns)

std::string rows_text(const std::vector<Row>& rows) {
    std::string text;
    for (const auto& row : rows) {
        Json object = row;
        for (const auto* optional_key : {"text_pair", "true_label", "columns"}) {
            if (object[optional_key].empty()) {
                object.erase(optional_key);
            }
        }
        text += json_text(object);
        text += '\n';
    }
    return text;
}

std::vector<Row> parse_rows(const std::string& text, const std::string& source) {
    std::vector<Row> rows;
    std::istringstream lines(text);
    try {
        for (std::string line; std::getline(lines, line);) {
            rows.push_back(Json::parse(line).get<Row>());
        }
    } catch (const Json::exception& error) {
        throw InputError("{} is damaged at line {}: {}", source, rows.size() + 1, error.what());
    }
    return rows;
}

} // namespace eigenscope::store
