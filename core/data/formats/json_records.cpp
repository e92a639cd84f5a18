#include "core/data/formats/json_records.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/data/column_names.hpp"
#include "core/data/limits.hpp"

#include <algorithm>
#include <array>

namespace eigenscope::data {

namespace {

/// The position after the string whose opening quote is at `start`.
std::size_t string_end(std::string_view text, std::size_t start) {
    auto position = start + 1;
    while (position < text.size() && text[position] != '"') {
        position += text[position] == '\\' ? 2 : 1;
    }
    return std::min(position + 1, text.size());
}

void follow_nesting(char byte, std::size_t& depth, std::size_t line) {
    if ((byte == '{' || byte == '[') && ++depth > max_json_depth) {
        throw InputError("line {} is nested deeper than the limit of {} levels", line, max_json_depth);
    }
    if ((byte == '}' || byte == ']') && depth > 0) {
        --depth;
    }
}

class JsonCursor {
public:
    JsonCursor(std::string_view text, std::size_t line) : rest_(text), line_(line) {}

    bool at_end() {
        advance(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
        return rest_.empty();
    }

    bool take(char expected) {
        const bool found = !at_end() && rest_.front() == expected;
        advance(found ? 1 : 0);
        return found;
    }

    JsonRecord value() {
        if (at_end()) {
            fail("the file ends early");
        }
        std::size_t depth = 0;
        std::size_t size = 0;
        if (rest_.find_first_of("{[\"") == 0) {
            do {
                follow_nesting(rest_[size], depth, line_);
                size = rest_[size] == '"' ? string_end(rest_, size) : size + 1;
            } while (depth > 0 && size < rest_.size());
        } else {
            size = std::min(rest_.find_first_of(",]} \t\r\n"), rest_.size());
        }
        if (depth > 0 || size == 0) {
            fail(depth > 0 ? "what opens there is never closed, so the file may be cut short" : "a value is missing");
        }
        const JsonRecord record{.text = rest_.substr(0, size), .line = line_};
        advance(size);
        return record;
    }

    /// Returns the values of the next list or object. A trailing comma is allowed.
    std::vector<JsonRecord> members() {
        const bool keyed = take('{');
        take(keyed ? '\0' : '[');
        const char closing = keyed ? '}' : ']';
        std::vector<JsonRecord> members;
        for (bool separated = true; !take(closing); separated = take(',')) {
            if (!separated) {
                fail(at_end() ? "the file ends early" : "a comma is missing");
            }
            const auto key = keyed ? value().text : "\"\"";
            if (key.size() < 2 || !key.starts_with('"') || (keyed && !take(':'))) {
                fail("a name in double quotes and a colon should come here");
            }
            refuse_beyond_row_limit(members.size() + 1);
            members.push_back(value());
            members.back().key = key.substr(1, key.size() - 2);
        }
        return members;
    }

    [[noreturn]] void fail(std::string_view cause) const {
        throw InputError("line {} is not valid JSON: {}", line_, cause);
    }

private:
    void advance(std::size_t size) {
        line_ += std::ranges::count(rest_.substr(0, size), '\n');
        rest_.remove_prefix(size);
    }

    std::string_view rest_;
    std::size_t line_;
};

/// Decides from the first two lines, either of which may be malformed.
bool is_json_lines(std::string_view text) {
    text = trimmed(text);
    const auto first = trimmed(text.substr(0, text.find('\n')));
    const auto rest = trimmed(text.substr(first.size()));
    if (text.starts_with('{')) {
        return rest.starts_with('{') && !first.ends_with('[') && !first.ends_with(':');
    }
    return first.ends_with(']') && rest.starts_with('[');
}

bool is_list_of_objects(const JsonRecord& record) {
    return record.text.starts_with('[') && trimmed(record.text.substr(1)).starts_with('{');
}

/// The rows of a file that is one object.
JsonRecords records_of_object(const JsonRecord& object) {
    auto members = JsonCursor(object.text, object.line).members();
    const auto is_object = [](const auto& member) { return member.text.starts_with('{'); };
    const auto is_container = [&](const auto& member) { return is_object(member) || member.text.starts_with('['); };
    const auto is_named = [](const auto& member) { return is_known_name(member.key); };

    const auto names = std::ranges::find(members, "columns", &JsonRecord::key);
    const auto rows = std::ranges::find(members, "data", &JsonRecord::key);
    if (names != members.end() && rows != members.end() && names->text.starts_with('[') &&
        rows->text.starts_with('[') && !is_list_of_objects(*rows)) {
        return {.format = "JSON split into columns and data",
                .records = JsonCursor(rows->text, rows->line).members(),
                .names = *names};
    }

    std::vector<JsonRecord> lists;
    std::ranges::copy_if(members, std::back_inserter(lists), is_list_of_objects);
    if (lists.size() == 1) {
        return {.format = fmt::format("JSON (the list \"{}\")", lists[0].key),
                .records = JsonCursor(lists[0].text, lists[0].line).members()};
    }
    if (lists.size() > 1) {
        throw InputError("it holds several lists of rows (lines {} and {}); put each in a file of its own",
                         lists[0].line, lists[1].line);
    }
    if (std::ranges::all_of(members, is_object) && std::ranges::none_of(members, is_named)) {
        return {.format = "JSON keyed by row", .records = std::move(members)};
    }
    if (std::ranges::all_of(members, is_container)) {
        return {.format = "JSON by column", .records = std::move(members), .by_column = true};
    }
    if (std::ranges::any_of(members, is_object) && std::ranges::none_of(members, is_named)) {
        return {.format = "JSON keyed by row", .records = std::move(members)};
    }
    return {.format = "JSON Lines", .records = {object}};
}

} // namespace

std::vector<JsonRecord> json_lines(std::string_view text) {
    std::vector<JsonRecord> records;
    for (std::size_t line = 1; !text.empty(); ++line) {
        const auto size = std::min(text.find('\n'), text.size() - 1) + 1;
        if (const auto record = trimmed(text.substr(0, size)); !record.empty()) {
            refuse_beyond_row_limit(records.size() + 1);
            records.push_back({.text = record, .line = line});
        }
        text.remove_prefix(size);
    }
    return records;
}

JsonRecords find_json_records(std::string_view text) {
    if (is_json_lines(text)) {
        return {.format = "JSON Lines", .records = json_lines(text)};
    }
    JsonCursor cursor(text, 1);
    if (trimmed(text).starts_with('[')) {
        JsonRecords list{.format = "JSON list", .records = cursor.members()};
        if (!cursor.at_end()) {
            cursor.fail("text follows the end of the list");
        }
        return list;
    }
    std::vector<JsonRecord> objects;
    while (!cursor.at_end()) {
        refuse_beyond_row_limit(objects.size() + 1);
        objects.push_back(cursor.value());
        cursor.take(',');
    }
    return objects.size() == 1 ? records_of_object(objects[0])
                               : JsonRecords{.format = "JSON objects", .records = objects};
}

std::string standard_json(const JsonRecord& record, std::size_t most_keys) {
    const auto text = record.text;
    std::string result;
    result.reserve(text.size());
    std::size_t depth = 0;
    std::array<std::size_t, max_json_depth + 1> keys{};
    for (std::size_t position = 0; position < text.size();) {
        const auto rest = text.substr(position);
        const auto non_number = rest.starts_with("NaN")         ? 3
                                : rest.starts_with("Infinity")  ? 8
                                : rest.starts_with("-Infinity") ? 9
                                                                : 0;
        const auto size = rest.front() == '"' ? string_end(rest, 0) : std::max(non_number, 1);
        follow_nesting(rest.front(), depth, record.line);
        keys[depth] = rest.front() == '{' ? 0 : keys[depth] + (rest.front() == ':' ? 1 : 0);
        if (keys[depth] > most_keys) {
            throw InputError("line {} has more keys than the limit of {}", record.line, most_keys);
        }
        result += non_number > 0 ? "null" : rest.substr(0, size);
        position += size;
    }
    return result;
}

} // namespace eigenscope::data
