#include "core/base/strings.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/formats/record_parser.hpp"
#include "core/data/formats/workbook.hpp"
#include "core/data/limits.hpp"

#include <algorithm>

namespace eigenscope::data {

namespace {

/// A sheet as CSV, so that its title and header are found as in any other table.
struct SheetText {
    std::string csv;
    /// Maps the CSV line on which each row starts to its row in the sheet. Both count from 1.
    std::map<std::size_t, std::size_t> rows;
};

SheetText sheet_text(const Workbook& workbook, std::size_t sheet) {
    std::map<std::size_t, std::map<std::size_t, std::string>> cells;
    // The columns that hold any value. Columns that are empty throughout, such as a margin, are left out.
    std::map<std::size_t, std::size_t> columns;
    std::size_t size = 0;
    workbook.read(sheet, [&](std::size_t row, std::size_t column, std::string_view text) {
        if (text.empty()) {
            return;
        }
        columns.try_emplace(column);
        cells[row][column] = text;
        // The file's size counts neither the repeats of a shared string nor each cell's overhead in memory.
        constexpr std::size_t cell_bytes = 80;
        size += text.size() + cell_bytes;
        if (columns.size() > max_columns) {
            throw InputError("it has more columns than the limit of {}", max_columns);
        }
        if (size + cells.size() * columns.size() > max_file_bytes) {
            throw InputError("it unpacks to more than the limit of {}; use a part of it", bytes_text(max_file_bytes));
        }
    });
    SheetText text;
    std::size_t line = 1;
    std::size_t next_row = 0;
    for (auto& [row, values] : cells) {
        const auto start = text.csv.size();
        text.csv += row > next_row ? "\n" : "";
        text.rows[line + (row > next_row ? 1 : 0)] = row + 1;
        for (const auto& [column, unused] : columns) {
            const auto& value = values[column];
            const bool enclosed = value.find_first_of("\",\r\n") != std::string::npos;
            text.csv += (enclosed ? '"' + join(split(value, '"'), "\"\"") + '"' : value) + ',';
        }
        text.csv.back() = '\n';
        values.clear();
        line += std::ranges::count(std::string_view(text.csv).substr(start), '\n');
        next_row = row + 1;
    }
    return text;
}

class SheetTable final : public Table {
public:
    SheetTable(SheetText text, const std::string& name, const ReadOptions& options) : rows_(std::move(text.rows)) {
        constexpr Dialect csv{.delimiter = ',', .quoted = true};
        table_ = make_delimited_table(std::move(text.csv), options, &csv);
        format = fmt::format("Excel (the sheet \"{}\")", name);
        column_names = table_->column_names;
        named = table_->named;
        lines = table_->lines > 0 ? rows_.rbegin()->second : 0;
        most_rows = table_->most_rows;
        notes = table_->notes;
    }

    void scan(const RowVisitor& visit) override {
        table_->scan([&](Row row) {
            const auto own = std::prev(rows_.upper_bound(row.position));
            row.position = own->second;
            const auto above = keeps_blank_rows && own != rows_.begin() ? std::prev(own)->second : row.position;
            for (Row blank{above + 1}; blank.position < row.position; ++blank.position) {
                if (!visit(blank)) {
                    return false;
                }
            }
            return visit(row);
        });
    }

    std::string place_of(const Row& row) const override { return fmt::format("row {}", row.position); }

private:
    std::map<std::size_t, std::size_t> rows_;
    std::unique_ptr<Table> table_;
};

std::size_t find_sheet(const std::vector<std::string>& names, const std::string& wanted) {
    if (const auto named = std::ranges::find(names, folded(wanted), folded); named != names.end()) {
        return named - names.begin();
    }
    if (const auto position = parse_integer(wanted); position >= 1 && position <= std::ssize(names)) {
        return *position - 1;
    }
    throw InputError("{}", unknown_name_message("sheet", wanted, names));
}

} // namespace

std::unique_ptr<Table> make_workbook_table(const Workbook& workbook, const ReadOptions& options) {
    std::vector<std::string> names(workbook.sheets.size());
    std::ranges::transform(workbook.sheets, names.begin(), &Workbook::Sheet::name);
    const auto wanted = options.sheet.empty() ? std::nullopt : std::optional(find_sheet(names, options.sheet));
    for (std::size_t sheet = 0; sheet < names.size(); ++sheet) {
        auto text =
            (wanted ? sheet == *wanted : !workbook.sheets[sheet].hidden) ? sheet_text(workbook, sheet) : SheetText();
        if (text.csv.empty()) {
            continue;
        }
        auto table = std::make_unique<SheetTable>(std::move(text), names[sheet], options);
        if (!wanted && names.size() > 1) {
            table->source_advice = fmt::format("Read the sheet '{}', of {}; {} chooses another.", names[sheet],
                                               join(names), options.spelled(settings::sheet));
            table->notes.insert(table->notes.begin(), table->source_advice);
        }
        return table;
    }
    throw InputError("{} empty", wanted ? fmt::format("its sheet '{}' is", names[*wanted]) : "its sheets are");
}

} // namespace eigenscope::data
