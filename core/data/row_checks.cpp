// The checks that every reader applies to a table's rows.

#include "core/base/strings.hpp"
#include "core/data/columns.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/limits.hpp"

#include <algorithm>

namespace eigenscope::data {

std::string read_texts(const Table& table, const ColumnChoice& choice, const ReadOptions& options, const Row& row,
                       Example& example) {
    if (!row.problem.empty()) {
        return row.problem;
    }
    for (std::size_t index = 0; index < choice.texts.size(); ++index) {
        auto& text = index == 0 ? example.text : example.text_pair.emplace();
        for (const auto column : choice.texts[index]) {
            text.append(text.empty() || row.cell(column).empty() ? "" : " ").append(row.cell(column));
        }
        if (trimmed(text).empty()) {
            return fmt::format("has no text in '{}'; fill it in", text_column_names(table, choice)[index]);
        }
    }
    if (!is_utf8(example.text) || !is_utf8(example.text_pair.value_or("")) ||
        (choice.label && !is_utf8(row.cell(*choice.label)))) {
        return "is not UTF-8, unlike other lines; save the whole file as UTF-8, name its encoding with " +
               options.spelled(settings::encoding);
    }
    return {};
}

bool has_columns(Table& table, const std::string& joined) {
    // JSON has no columns until a row is read.
    table.scan([](const Row& row) { return !row.problem.empty(); });
    const auto exists = [&](const std::string& name) { return std::ranges::count(table.column_names, name) > 0; };
    return exists(joined) || std::ranges::all_of(split(joined, '+'), exists);
}

void refuse_beyond_row_limit(std::size_t rows) {
    if (rows > max_rows) {
        throw InputError("it has more rows than the limit of {}; use a part of it", max_rows);
    }
}

void check_row_count(Table& table) {
    if (table.most_rows > max_rows) {
        std::size_t rows = 0;
        table.scan([&](const Row& /*row*/) { return ++rows <= max_rows; });
        refuse_beyond_row_limit(rows);
        table.most_rows = rows;
    }
}

void BadRows::reject(const std::string& problem) {
    if (!options_.skip_bad_rows) {
        throw InputError("{}, or {}", problem, options_.asking(settings::skip_bad_rows));
    }
    if (count_++ == 0) {
        first_ = problem;
    }
}

void BadRows::report(std::size_t good_rows, std::vector<std::string>& notes) const {
    if (good_rows == 0) {
        throw InputError("none of its rows can be used: {}", first_);
    }
    if (count_ > 0) {
        notes.push_back(
            fmt::format("Skipped {}. The first: {}.", counted(count_, "bad row"), first_.substr(0, first_.rfind(';'))));
    }
}

} // namespace eigenscope::data
