#include "core/base/strings.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/formats/json_records.hpp"
#include "core/data/limits.hpp"
#include "core/data/table.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <unordered_map>

namespace eigenscope::data {

namespace {

using Json = nlohmann::ordered_json;

/// The parser's reason, without its error code, its position within the record, and the text that it quotes.
std::string parse_failure(const Json::exception& error) {
    std::string_view reason = error.what();
    if (const auto dash = reason.find(" - "); dash != std::string_view::npos) {
        reason.remove_prefix(dash + 3);
    }
    return fmt::format("is not valid JSON ({}); mend it", repaired_utf8(reason.substr(0, reason.find("; last read"))));
}

/// Rewrites {"text": [a, b]} and pandas's {"text": {"0": a, "1": b}} as JSON Lines.
std::string rows_from_columns(const std::vector<JsonRecord>& columns) {
    if (columns.size() > max_columns) {
        throw InputError("it has {} columns, and the limit is {}", columns.size(), max_columns);
    }
    std::vector<Json> rows;
    std::unordered_map<std::string, std::size_t> row_by_key;
    for (const auto& column : columns) {
        // Keys are listed apart from the values, as an ordered object takes quadratic time to fill.
        std::vector<std::string> keys;
        std::size_t count = 0;
        const auto values = nlohmann::json::parse(
            standard_json(column),
            [&](int depth, auto event, auto& parsed) {
                refuse_beyond_row_limit(count += event == nlohmann::json::parse_event_t::value && depth == 1 ? 1 : 0);
                if (depth == 1 && event == nlohmann::json::parse_event_t::key) {
                    keys.push_back(parsed);
                }
                return true;
            },
            false);
        if (values.is_discarded() || !is_utf8(column.key)) {
            throw InputError("the column that starts on line {} is not valid JSON", column.line);
        }
        if (!rows.empty() && values.size() != rows.size()) {
            throw InputError("the column {} has {} where the one before has {}", excerpt(column.key),
                             counted(values.size(), "value"), rows.size());
        }
        for (std::size_t index = 0; index < values.size(); ++index) {
            const auto key = values.is_object() ? keys[index] : std::to_string(index);
            const auto row = row_by_key.try_emplace(key, rows.size()).first->second;
            rows.resize(std::max(rows.size(), row + 1));
            rows[row][column.key] = values.is_object() ? values[key] : values[index];
        }
    }
    std::string lines;
    for (const auto& row : rows) {
        lines.append(row.dump()).append("\n");
    }
    return lines;
}

class JsonTable final : public Table {
public:
    explicit JsonTable(std::string text) : text_(std::move(text)) {
        auto found = find_json_records(text_);
        format = repaired_utf8(found.format);
        by_column_ = found.by_column;
        if (by_column_) {
            text_ = rows_from_columns(found.records);
            found = find_json_records(text_);
        }
        records_ = std::move(found.records);
        of_objects_ = records_.empty() || records_.front().text.starts_with('{');
        // pandas numbers the columns that have no names.
        const auto names = Json::parse(standard_json(found.names, max_columns), nullptr, false);
        if (names.is_array() && std::ranges::any_of(names, &Json::is_string)) {
            std::ranges::transform(names, std::back_inserter(cell_names_), [](const Json& name) {
                return name.is_string() ? name.get<std::string>() : name.dump();
            });
        }
        most_rows = records_.size();
        has_nulls = true;
        named = of_objects_ || !cell_names_.empty();
    }

    void scan(const RowVisitor& visit) override {
        if (!scan_records(records_, 0, visit) || !open_rest_) {
            return;
        }
        const NextLines next_lines = open_rest_();
        std::size_t lines_before = std::ranges::count(text_, '\n');
        for (auto part = next_lines(); !part.empty() && scan_records(json_lines(part), lines_before, visit);
             part = next_lines()) {
            lines_before += std::ranges::count(part, '\n');
        }
    }

    bool continue_with(const std::function<NextLines()>& open_rest) override {
        open_rest_ = format == "JSON Lines" && records_.size() > 1 ? open_rest : nullptr;
        return open_rest_ != nullptr;
    }

    std::string place_of(const Row& row) const override {
        if (by_column_) {
            return fmt::format("row {}", row.position);
        }
        // In a file without line breaks, the line alone would not find the row.
        const bool shared = records_.size() > 1 && records_.front().line == records_.back().line;
        return shared ? fmt::format("line {}, row {},", row.position, current_ - records_.data() + 1)
                      : Table::place_of(row);
    }

private:
    /// Returns whether to continue the scan.
    bool scan_records(const std::vector<JsonRecord>& records, std::size_t lines_before, const RowVisitor& visit) {
        Row row;
        return std::ranges::all_of(records, [&](const JsonRecord& record) {
            std::ranges::for_each(values_, &std::string::clear);
            stated_empty_.clear();
            row.position = lines_before + record.line;
            row.problem = read_record(record);
            row.cells.assign(values_.begin(), values_.end());
            row.stated_empty = stated_empty_;
            return visit(row);
        });
    }

    /// Fills `values_`, or returns the problem.
    std::string read_record(const JsonRecord& record) {
        current_ = &record;
        if (record.text.size() > max_row_bytes) {
            return fmt::format("is longer than the limit of {}", bytes_text(max_row_bytes));
        }
        Json value;
        try {
            value = Json::parse(standard_json(record, max_columns));
        } catch (const Json::exception& error) {
            return parse_failure(error);
        }
        if (value.is_object() != of_objects_) {
            return of_objects_ ? "is not a JSON object as the first row is; mend it"
                               : "is an object, unlike the first row; mend it";
        }
        if (value.is_object()) {
            store_members(value, "");
        } else if (named && value.size() != cell_names_.size()) {
            return fmt::format("has {} for {}; mend it", counted(value.size(), "cell"),
                               counted(cell_names_.size(), "column"));
        } else {
            for (std::size_t position = 0; auto& cell : value) {
                store(named ? cell_names_[position] : std::to_string(position + 1), cell);
                ++position;
            }
        }
        return {};
    }

    /// Nested members become columns such as "meta.genre".
    void store_members(Json& object, const std::string& prefix) {
        for (auto& [key, value] : object.get_ref<Json::object_t&>()) {
            if (value.is_object()) {
                store_members(value, prefix + key + ".");
            } else {
                store(prefix + key, value);
            }
        }
    }

    void store(const std::string& name, Json& value) {
        const auto [entry, added] = column_by_name_.try_emplace(name, column_names.size());
        if (added) {
            if (column_names.size() == max_columns) {
                throw InputError("its rows have more keys than the limit of {}", max_columns);
            }
            column_names.push_back(name);
            values_.emplace_back();
        }
        if (value.is_string()) {
            values_[entry->second] = std::move(value.get_ref<std::string&>());
        } else if (!value.empty()) {
            values_[entry->second] = value.dump();
        }
        if (values_[entry->second].empty() && !value.is_null()) {
            stated_empty_.push_back(entry->second);
        }
    }

    std::string text_;
    std::function<NextLines()> open_rest_;
    bool by_column_ = false;
    bool of_objects_ = true;
    std::vector<std::string> cell_names_;
    std::vector<JsonRecord> records_;
    const JsonRecord* current_ = nullptr;
    std::unordered_map<std::string, std::size_t> column_by_name_;
    std::vector<std::string> values_;
    std::vector<std::size_t> stated_empty_;
};

} // namespace

bool looks_like_json(std::string_view text) {
    text = trimmed(text);
    const auto inside = trimmed(text.substr(std::min<std::size_t>(text.size(), 1))).substr(0, 1);
    return (text.starts_with('{') && inside.find_first_of("\"'}") == 0) ||
           (text.starts_with('[') && inside.find_first_of("\"{[]") == 0);
}

std::unique_ptr<Table> make_json_table(std::string text) {
    return std::make_unique<JsonTable>(std::move(text));
}

} // namespace eigenscope::data
