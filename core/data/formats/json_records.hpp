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
    /// Its name in the object that holds it, without quotes.
    std::string_view key;
};

struct JsonRecords {
    std::string format;
    std::vector<JsonRecord> records;
    /// Whether each record is a whole column, named by its key, in place of a row.
    bool by_column = false;
    /// A list that names the cells of rows which are lists, as in pandas' orient="split". Its text may be empty.
    JsonRecord names;
};

/// Throws InputError if the structure around the records is broken.
JsonRecords find_json_records(std::string_view text);

/// One record for each line that is not blank.
std::vector<JsonRecord> json_lines(std::string_view text);

/// With `null` for the NaN and Infinity that Python writes. Throws InputError beyond the limit on nesting, and for
/// an object with more than `most_keys`, which takes quadratic time to parse in order.
std::string standard_json(const JsonRecord& record, std::size_t most_keys = SIZE_MAX);

} // namespace eigenscope::data
