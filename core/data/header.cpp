#include "core/data/header.hpp"

#include "core/base/strings.hpp"
#include "core/data/column_names.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/labels/label_markers.hpp"
#include "core/data/labels/labels.hpp"
#include "core/data/retrieval/pair_table.hpp"

#include <algorithm>
#include <set>

namespace eigenscope::data {

namespace {

constexpr std::size_t max_title_records = 20;

std::size_t filled_cells(const Record& record) {
    return std::ranges::count_if(record, [](const auto& cell) { return !stripped(cell).empty(); });
}

bool is_asked_for(const std::string& cell, const ReadOptions& options) {
    const auto names_it = [&](const std::string& name) {
        return !parse_number(name) && name_key(name) == name_key(cell);
    };
    return std::ranges::any_of(options.text, names_it) || std::ranges::any_of(options.label_columns, names_it) ||
           (options.label && names_it(*options.label));
}

std::size_t count_names(const Record& record, std::span<const Record> records, const ReadOptions& options) {
    std::size_t names = 0;
    for (std::size_t column = 0; record.size() > 1 && column < record.size(); ++column) {
        // "question" is a class, not a name, if other rows have it too.
        const auto repeats = [&](const Record& other) {
            return other.size() == record.size() && other[column] == record[column] && other != record;
        };
        const bool known = is_known_name(record[column]) || is_asked_for(record[column], options);
        names += known && std::ranges::none_of(records, repeats) ? 1 : 0;
    }
    return names;
}

/// Whether the first record has a word above numbers, or a unique value above values that repeat.
bool stands_out(std::span<const Record> records, std::size_t column) {
    std::size_t count = 0;
    std::set<std::string> distinct;
    for (const auto& record : records.subspan(1)) {
        if (record.size() == records.front().size()) {
            distinct.insert(folded(record[column]));
            ++count;
        }
    }
    const bool numeric =
        std::ranges::all_of(distinct, [](const auto& value) { return parse_number(value).has_value(); });
    const bool categorical = distinct.size() * 3 <= count * 2;
    return count > 0 && (numeric || categorical) && !distinct.contains(folded(records.front()[column]));
}

/// Whether the first record's cell is a score or a set of labels, such as "3,8" or "joy|anger". Such a cell is not a
/// column name, even if no other row has it.
bool starts_with_new_label(std::span<const Record> records, std::size_t column) {
    const auto parts_of = [](std::string cell) {
        std::ranges::replace_if(cell, [](char letter) { return letter == ',' || letter == ';'; }, '|');
        auto parts = split(cell, '|');
        std::ranges::for_each(parts, [](std::string& part) { part = folded(trimmed(part)); });
        return parts;
    };
    const auto own = parts_of(records.front()[column]);
    const auto shares_a_part = [&](const Record& other) {
        return column < other.size() && std::ranges::find_first_of(own, parts_of(other[column])) != own.end();
    };
    return own.size() > 1 &&
           (std::ranges::all_of(own, [](const auto& part) { return parse_number(part).has_value(); }) ||
            std::ranges::any_of(records.subspan(1), shares_a_part));
}

bool starts_with_header(std::span<const Record> records, const ReadOptions& options) {
    const auto& first = records.front();
    if (first.size() == 1) {
        return is_known_name(first[0]);
    }
    if (!named_pair_columns({first.begin(), first.end()}).empty()) {
        return true;
    }
    bool distinct = false;
    for (std::size_t column = 0; column < first.size(); ++column) {
        if (const auto cell = trimmed(first[column]); parse_number(cell.substr(cell.starts_with('+') ? 1 : 0))) {
            return false;
        }
        if (!options.kind_has(spec::Capability::class_labels) && starts_with_new_label(records, column)) {
            return false;
        }
        distinct = distinct || stands_out(records, column);
    }
    // A sentence in the first row may be a survey's question used as a header, or a text whose class is rare.
    const auto sentence =
        std::ranges::find_if(first, [](const auto& cell) { return std::ranges::count(trimmed(cell), ' ') >= 3; });
    if (distinct && sentence != first.end()) {
        throw InputError("its first row, with {}, could be a header or data; {} or {}", excerpt(*sentence),
                         options.asking(settings::header), options.spelled(settings::no_header));
    }
    return distinct;
}

std::size_t word_count(const std::string& cell) {
    return std::ranges::count(trimmed(cell), ' ') + 1;
}

/// Finds the header below a title that is as wide as the table. The second half of the records serves as a sample of
/// the data rows.
class TitleFinder {
public:
    TitleFinder(std::span<const Record> records, std::size_t width) : records_(records), width_(width) {
        std::ranges::copy_if(records.subspan(records.size() / 2), std::back_inserter(rows_),
                             [&](const Record& record) { return record.size() == width; });
    }

    /// Returns the position of the last record that looks like a header, starting from the first full record.
    std::size_t last_heading(std::size_t first) const {
        auto found = first;
        for (auto index = first; index < std::min(records_.size() / 2, max_title_records); ++index) {
            const auto& record = records_[index];
            if (record.size() != width_ || filled_cells(record) < 2) {
                continue;
            }
            // The first record is never tested, since it is not data if a header follows it.
            if (index > first && !any_column([&](auto column) { return is_unlike_rows(record[column], column); })) {
                break;
            }
            const bool set_apart = record.after_gap && !records_[index + 1].after_gap;
            const bool numberless = !any_column([&](auto column) { return label_number(record[column]).has_value(); });
            if (numberless &&
                (set_apart || any_column([&](auto column) { return names_prose(record[column], column); }))) {
                found = index;
            }
        }
        return found;
    }

private:
    bool any_column(const std::function<bool(std::size_t)>& test) const {
        for (std::size_t column = 0; column < width_; ++column) {
            if (test(column)) {
                return true;
            }
        }
        return false;
    }

    /// Whether the cell is a unique word in a column whose rows hold numbers or a few classes.
    bool is_unlike_rows(const std::string& cell, std::size_t column) const {
        std::map<std::string, std::size_t> counts;
        std::ranges::for_each(rows_, [&](const Record& row) { ++counts[label_key(row[column])]; });
        const auto all = [&](auto test) { return !counts.empty() && std::ranges::all_of(counts, test); };
        const auto has_it = [&, key = label_key(cell)](const Record& record) {
            return record.size() == width_ && label_key(record[column]) == key;
        };
        if (all([](const auto& entry) { return label_number(entry.first).has_value(); })) {
            return !stripped(cell).empty() && !label_number(stripped(cell)) && !is_possible_marker(cell);
        }
        return all([](const auto& entry) { return entry.second > 1; }) && !is_possible_marker(cell) &&
               std::ranges::count_if(records_, has_it) == 1;
    }

    /// Whether the cell has only a few words, in a column whose rows hold sentences.
    bool names_prose(const std::string& cell, std::size_t column) const {
        constexpr std::size_t longest_name = 3;
        const auto sentences =
            std::ranges::count_if(rows_, [&](const Record& row) { return word_count(row[column]) > longest_name; });
        return word_count(cell) <= longest_name && sentences * 5 >= std::ssize(rows_) * 4;
    }

    std::span<const Record> records_;
    std::size_t width_;
    std::vector<Record> rows_;
};

} // namespace

std::vector<Record> first_records(std::string_view text, Dialect dialect) {
    constexpr std::size_t sample_size = 200;
    std::vector<Record> records;
    RecordParser parser(text, dialect);
    std::size_t next_line = 1;
    for (Row row; records.size() < sample_size && parser.next(row);) {
        auto& record =
            records.emplace_back(row.cells.begin(), row.problem.empty() ? row.cells.end() : row.cells.begin());
        record.after_gap = row.position > next_line;
        next_line = row.position + 1;
        std::ranges::for_each(record, [&](const auto& cell) { next_line += std::ranges::count(cell, '\n'); });
    }
    return records;
}

UsualWidth usual_width(std::span<const Record> records) {
    std::map<std::size_t, std::size_t> counts;
    UsualWidth usual;
    for (const auto& record : records) {
        const auto share = static_cast<double>(++counts[record.size()]) / static_cast<double>(records.size());
        if (!record.empty() && share > usual.share) {
            usual = {.cells = record.size(), .share = share};
        }
    }
    return usual;
}

std::optional<std::size_t> find_named_header(std::span<const Record> records, const ReadOptions& options) {
    const auto candidates = records.first(std::min(records.size(), max_title_records));
    for (std::size_t index = 0; index < candidates.size(); ++index) {
        if (count_names(records[index], records, options) >= 2) {
            return index;
        }
    }
    // One name could be a word between a sentence's commas, so it must also head the table's first full record.
    const auto first = std::ranges::find_if(candidates, [](const auto& record) { return filled_cells(record) > 1; });
    const std::size_t index = first - candidates.begin();
    if (first == candidates.end() || count_names(*first, records, options) == 0) {
        return std::nullopt;
    }
    const auto usual = usual_width(records.subspan(index));
    const auto ends_in_delimiter = [](const Record& record) { return record.empty() || record.back().empty(); };
    const bool fits = usual.cells == first->size() ||
                      (usual.cells == first->size() + 1 && std::all_of(first + 1, records.end(), ends_in_delimiter));
    return fits && usual.share >= 0.5 ? std::optional(index) : std::nullopt;
}

bool starts_with_numbering(std::span<const Record> records) {
    if (records.size() < 2 || records[0].empty()) {
        return false;
    }
    // The cell above the index is empty.
    const auto& first = records[0];
    const std::size_t start = first[0].empty() ? 1 : 0;
    bool above_words = false;
    for (auto column = start; column < first.size(); ++column) {
        if (first[column] != std::to_string(column - start)) {
            return false;
        }
        above_words =
            above_words || std::ranges::all_of(records.subspan(1, std::min<std::size_t>(5, records.size() - 1)),
                                               [&](const Record& record) {
                                                   return column < record.size() && !label_number(record[column]);
                                               });
    }
    return above_words;
}

bool has_row_names(std::span<const Record> records, bool quoted) {
    if (records.size() < 3) {
        return false;
    }
    std::set<std::string> names;
    const auto is_named_row = [&](const Record& row) {
        return row.size() == records[0].size() + 1 && names.insert(row[0]).second &&
               (parse_integer(row[0]) || (quoted && row.size() > 2));
    };
    // Rows that merely end in a delimiter are also one cell wider than the header.
    const auto rows = records.subspan(1);
    return std::ranges::all_of(rows, is_named_row) &&
           std::ranges::any_of(rows, [](const Record& row) { return !row.back().empty(); }) &&
           (records[0].size() > 1 || is_known_name(records[0].empty() ? "" : records[0][0]));
}

std::optional<std::size_t> find_header(std::span<const Record> records, const ReadOptions& options) {
    if (!options.header.value_or(true)) {
        return std::nullopt;
    }
    if (const auto named = find_named_header(records, options)) {
        return named;
    }
    const auto width = usual_width(records).cells;
    // The table may be a single column whose rows end in a delimiter.
    if (width > 1 && !records[0].empty() && (options.header == true || is_known_name(records[0][0])) &&
        std::ranges::all_of(records, [](const Record& record) { return filled_cells(record) <= 1; })) {
        return 0;
    }
    for (std::size_t index = 0; index < std::min(records.size(), max_title_records); ++index) {
        if (records[index].size() == width && filled_cells(records[index]) >= std::min<std::size_t>(width, 2)) {
            index = TitleFinder(records, width).last_heading(index);
            const bool header = options.header.value_or(false) || starts_with_header(records.subspan(index), options);
            return header ? std::optional(index) : std::nullopt;
        }
    }
    return std::nullopt;
}

} // namespace eigenscope::data
