#include "core/data/header.hpp"

#include "core/base/strings.hpp"
#include "core/data/column_names.hpp"
#include "core/data/encoding.hpp"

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
    return std::ranges::any_of(options.text, names_it) || (options.label && names_it(*options.label));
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

/// Whether the first record has a word above numbers, or a value of its own above values that repeat.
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

bool starts_with_header(std::span<const Record> records) {
    const auto& first = records.front();
    if (first.size() == 1) {
        return is_known_name(first[0]);
    }
    bool distinct = false;
    for (std::size_t column = 0; column < first.size(); ++column) {
        if (parse_number(trimmed(first[column]))) {
            return false;
        }
        distinct = distinct || stands_out(records, column);
    }
    // A survey's question heads its column, but so may a sentence whose class is rare.
    const auto sentence =
        std::ranges::find_if(first, [](const auto& cell) { return std::ranges::count(trimmed(cell), ' ') >= 3; });
    if (distinct && sentence != first.end()) {
        throw InputError("its first row, with {}, could be a header or data; pass --header yes or --header no",
                         excerpt(*sentence));
    }
    return distinct;
}

} // namespace

std::vector<Record> first_records(std::string_view text, Dialect dialect) {
    constexpr std::size_t sample_size = 200;
    std::vector<Record> records;
    RecordParser parser(text, dialect);
    for (Row row; records.size() < sample_size && parser.next(row);) {
        records.emplace_back(row.cells.begin(), row.problem.empty() ? row.cells.end() : row.cells.begin());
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
    return usual.cells == first->size() && usual.share >= 0.5 ? std::optional(index) : std::nullopt;
}

std::optional<std::size_t> find_header(std::span<const Record> records, const ReadOptions& options) {
    if (!options.header.value_or(true)) {
        return std::nullopt;
    }
    if (const auto named = find_named_header(records, options)) {
        return named;
    }
    const auto width = usual_width(records).cells;
    for (std::size_t index = 0; index < std::min(records.size(), max_title_records); ++index) {
        if (records[index].size() == width && filled_cells(records[index]) >= std::min<std::size_t>(width, 2)) {
            const bool header = options.header.value_or(false) || starts_with_header(records.subspan(index));
            return header ? std::optional(index) : std::nullopt;
        }
    }
    return std::nullopt;
}

} // namespace eigenscope::data
