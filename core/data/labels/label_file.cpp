#include "core/data/labels/label_file.hpp"

#include "core/base/strings.hpp"
#include "core/data/column_names.hpp"
#include "core/data/columns.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/formats/npy.hpp"
#include "core/data/labels/label_column.hpp"
#include "core/data/labels/labels.hpp"

#include <algorithm>
#include <unordered_set>

namespace eigenscope::data {

namespace {

class NpyTable final : public Table {
public:
    explicit NpyTable(std::string_view bytes) : values_(parse_npy_texts(bytes)) {
        format = "NumPy vector";
        column_names = {"1"};
        named = false;
    }

    void scan(const RowVisitor& visit) override {
        for (std::size_t index = 0; index < values_.size() && visit({index + 1, {values_[index]}});) {
            ++index;
        }
    }

    std::string place_of(const Row& row) const override { return fmt::format("entry {}", row.position); }

private:
    std::vector<std::string> values_;
};

struct Cell {
    std::string text;
    std::string place;
    std::size_t position = 0;
};

std::vector<Cell> column_cells(Table& table, std::size_t column) {
    std::vector<Cell> cells;
    table.scan([&](const Row& row) {
        const auto text = stripped(row.cell(column));
        if (!row.problem.empty() || !is_utf8(text)) {
            throw InputError("{} {}", table.place_of(row),
                             row.problem.empty() ? "is not UTF-8, unlike other lines; name the encoding with --encoding"
                                                 : row.problem);
        }
        cells.push_back({std::string(text), table.place_of(row), row.position});
        return true;
    });
    return cells;
}

bool list_has_header(const std::vector<Cell>& cells, std::size_t rows, const ReadOptions& options) {
    if (options.header || cells.empty()) {
        return options.header.value_or(false);
    }
    const auto& first = cells.front().text;
    const bool unique =
        std::ranges::count(cells, label_key(first), [](const Cell& cell) { return label_key(cell.text); }) == 1;
    const bool one_too_many = cells.size() == rows + 1 || (cells.size() <= rows && cells.back().position == rows + 1);
    if (one_too_many && first == "0") {
        throw InputError("it has {}, but the embeddings have {}. If its first line is the 0 that pandas writes as a "
                         "header, pass --header yes",
                         counted(rows + 1, "label"), counted(rows, "row"));
    }
    const bool is_name =
        name_key(first) == "label" || name_key(first) == "labels" || (is_known_name(first) && cells.size() != rows);
    return unique && !label_number(first) && (one_too_many || is_name);
}

/// In a list, a blank line counts as an unlabelled row if there would otherwise be too few rows.
std::vector<Cell> list_cells(Table& table, std::size_t rows, const ReadOptions& options,
                             std::vector<std::string>& notes) {
    auto cells = column_cells(table, 0);
    std::size_t header_line = 0;
    if (list_has_header(cells, rows, options) && !cells.empty()) {
        notes.push_back(fmt::format("Took {} as a header; pass --header no if it is a label.", excerpt(cells[0].text)));
        header_line = cells.front().position;
        cells.erase(cells.begin());
    }
    const auto last = cells.empty() ? header_line : cells.back().position;
    if (cells.size() >= rows) {
        return cells;
    }
    std::vector<Cell> by_line(std::clamp(rows + header_line, last, table.lines) - header_line);
    for (auto& cell : cells) {
        by_line[cell.position - header_line - 1] = std::move(cell);
    }
    return by_line;
}

/// Whether every value is a different word, as in the Embedding Projector's metadata.
bool never_repeats(const std::vector<Cell>& cells) {
    constexpr std::size_t few_rows = 8;
    std::unordered_set<std::string_view> seen;
    return cells.size() > few_rows && std::ranges::all_of(cells, [&](const Cell& cell) {
               return seen.insert(cell.text).second && !label_number(cell.text);
           });
}

std::vector<std::string> settled_labels(const std::vector<Cell>& cells, LabelColumn column,
                                        std::vector<std::string>& notes) {
    std::vector<std::size_t> values(cells.size());
    std::ranges::transform(cells, values.begin(),
                           [&](const Cell& cell) { return column.add(cell.text, [&] { return cell.place; }); });
    column.settle(notes);
    for (const auto& value : column.values()) {
        if (value.label.empty()) {
            const auto advice = column.advice_on_marker(value);
            notes.push_back(fmt::format("Left {} unlabelled, as {}.{}", counted(value.rows, "row"),
                                        value.cell.empty() ? "blank" : excerpt(value.cell) + " marks a missing label",
                                        advice.empty() ? "" : ' ' + advice + '.'));
        }
    }
    std::vector<std::string> labels(cells.size());
    std::ranges::transform(values, labels.begin(), [&](std::size_t value) { return column.values()[value].label; });
    return labels;
}

LabelFile read_labels(Table& table, std::size_t rows, const ReadOptions& options) {
    check_row_count(table);
    // JSON has no columns until a row is read.
    table.scan([](const Row& row) { return !row.problem.empty(); });
    LabelFile file{.notes = table.notes};
    std::vector<Cell> cells;
    if (table.lines > 0) {
        cells = list_cells(table, rows, options, file.notes);
    } else if (table.column_names.size() == 1) {
        cells = column_cells(table, 0);
    } else {
        const auto choice = choose_columns(table, options);
        file.notes.insert(file.notes.end(), choice.notes.begin(), choice.notes.end());
        if (!choice.label) {
            return file;
        }
        file.column = table.column_names[*choice.label];
        cells = column_cells(table, *choice.label);
    }
    if (cells.size() != rows) {
        throw InputError("it has {}, but the embeddings have {}", counted(cells.size(), "label"), counted(rows, "row"));
    }
    if (!file.column && never_repeats(cells)) {
        file.notes.emplace_back("No value repeats, so the values were read as row names, not as classes.");
    } else {
        file.labels = settled_labels(cells, LabelColumn(file.column.value_or(""), options), file.notes);
    }
    return file;
}

} // namespace

std::unique_ptr<Table> make_npy_table(std::string_view bytes) {
    return std::make_unique<NpyTable>(bytes);
}

LabelFile read_label_file(const std::filesystem::path& path, std::size_t rows, ReadOptions options) {
    options.labels_only = true;
    return naming_the_file(path, [&] { return read_labels(*open_table(path, options), rows, options); });
}

} // namespace eigenscope::data
