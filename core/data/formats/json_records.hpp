#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Finds the rows of a JSON file without parsing them, so that each is parsed alone: a bad one is then reported by its
// line, and a large file never becomes one tree.
namespace eigenscope::data {

struct JsonRecord {
    std::string_view text;
    std::size_t line = 0;
    /// The record's key in the object that holds it, without quotes.
    std::string_view key;
};

struct JsonRecords {
    std::string format;
    std::vector<JsonRecord> records;
    /// Whether each record is a whole column, named by its key, rather than a row.
    bool by_column = false;
    /// The list of column names, if the rows are lists as in pandas' orient="split". Otherwise its text is empty.
    JsonRecord names;
};

/// Throws InputError if the structure around the records is broken.
JsonRecords find_json_records(std::string_view text);

/// One record for each line that is not blank.
std::vector<JsonRecord> json_lines(std::string_view text);

/// Replaces the NaN and Infinity that Python writes with `null`. Throws InputError beyond the limit on nesting, and for
/// an object with more than `most_keys` keys, since parsing an ordered object takes quadratic time.
std::string standard_json(const JsonRecord& record, std::size_t most_keys = SIZE_MAX);

} // namespace eigenscope::data
