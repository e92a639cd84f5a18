#include "core/base/strings.hpp"
#include "core/data/formats/dialect.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/limits.hpp"

#include <algorithm>

namespace eigenscope::data {

namespace {

std::string_view delimited_format(Dialect dialect) {
    switch (dialect.delimiter) {
    case '\t':
        return "TSV";
    case ',':
        return "CSV";
    case ';':
        return "CSV with semicolons";
    case '|':
        return "CSV with bars";
    case ' ':
        return dialect.quoted ? "table of R" : "lines of a label and a text";
    default:
        return "lines of text";
    }
}

class DelimitedTable final : public Table {
public:
    DelimitedTable(std::string text, Layout layout, const ReadOptions& options)
        : text_(std::move(text)), layout_(std::move(layout)), unquoting_(options.asking(settings::plain_quotes)),
          asking_for_sets_(options.labels_only ? "keep one label a row" : options.asking(spec::Capability::label_sets)),
          takes_sets_(options.kind_has(spec::Capability::label_sets) || options.ignore_labels),
          needed_width_(layout_.width) {
        if (layout_.width > max_columns) {
            throw InputError("it has {} columns, and the limit is {}", layout_.width, max_columns);
        }
        format = delimited_format(layout_.dialect);
        named = !layout_.header.empty();
        notes = layout_.notes;
        for (std::size_t column = 0; column < layout_.width; ++column) {
            const auto name = named ? stripped(layout_.header[column]) : "";
            column_names.push_back(name.empty() ? std::to_string(column + 1) : repaired_utf8(name));
        }
        while (named && needed_width_ > 1 && stripped(layout_.header[needed_width_ - 1]).empty()) {
            --needed_width_;
        }
        most_rows = std::ranges::count(text_, '\n') + (text_.ends_with('\n') ? 0 : 1);
        lines = layout_.width == 1 ? most_rows : 0;
        has_semicolons = layout_.dialect.delimiter == ';';
    }

    void scan(const RowVisitor& visit) override {
        RecordParser parser(text_, layout_.dialect, unquoting_);
        Row row;
        for (std::size_t record = 0; record < layout_.skipped_records; ++record) {
            parser.next(row);
        }
        NextLines next_lines = open_rest_ ? open_rest_() : nullptr;
        std::string window;
        const auto read_row = [&] {
            // Keeps more than the longest allowed row buffered, so that no record is cut.
            while (next_lines && parser.unread().size() <= max_row_bytes) {
                const auto lines_read = next_lines();
                next_lines = lines_read.empty() ? nullptr : next_lines;
                window = std::string(parser.unread()) + lines_read;
                parser.continue_in(window);
            }
            return parser.next_or_blank(row);
        };
        // Blank rows are held back until a later row shows that they are not padding. A quoted blank is never padding.
        Row blank;
        std::size_t blanks = 0;
        for (auto enclosed = parser.quote_use().enclosed_cells; read_row();) {
            const bool has_quotes = enclosed != parser.quote_use().enclosed_cells;
            enclosed = parser.quote_use().enclosed_cells;
            if (is_blank(row) && !(keeps_blank_rows && has_quotes)) {
                if (keeps_blank_rows && row.cells.size() >= needed_width_ && blanks++ == 0) {
                    blank.position = row.position;
                }
                continue;
            }
            for (; blanks > 0; --blanks, ++blank.position) {
                if (!visit(blank)) {
                    return;
                }
            }
            if (row.problem.empty()) {
                check(row);
            }
            if (!visit(row)) {
                return;
            }
        }
    }

    bool continue_with(const std::function<NextLines()>& open_rest) override {
        open_rest_ = open_rest;
        return true;
    }

private:
    void check(Row& row) const {
        // Spreadsheets pad rows with empty cells.
        while (row.cells.size() > layout_.width && (drops_extra_cells || trimmed(row.cells.back()).empty())) {
            row.cells.pop_back();
        }
        if (row.cells.size() > layout_.width || row.cells.size() < needed_width_) {
            row.problem = fmt::format("has {} where {} {}; mend it{}", counted(row.cells.size(), "cell"),
                                      named ? "the header has" : "the other rows have", layout_.width,
                                      row.cells.size() > layout_.width ? " by putting the text in quotes" : "");
        } else if (named && std::ranges::equal(row.cells, layout_.header, {}, stripped, stripped)) {
            row.problem = "repeats the header; remove it";
        } else if (layout_.dialect.delimiter == ' ' && !layout_.dialect.quoted) {
            read_fasttext_label(row);
        }
    }

    void read_fasttext_label(Row& row) const {
        constexpr std::string_view prefix = "__label__";
        if (takes_sets_) {
            // Extends the first cell over the remaining labels, which keep their prefixes.
            while (row.cell(1).starts_with(prefix)) {
                const auto size = std::min(row.cells[1].find(' '), row.cells[1].size());
                row.cells[0] = {row.cells[0].begin(), row.cells[1].begin() + size};
                row.cells[1].remove_prefix(std::min(size + 1, row.cells[1].size()));
            }
        } else if (row.cell(1).starts_with(prefix)) {
            row.problem = "is multi-label; " + asking_for_sets_;
        } else if (row.cells[0].starts_with(prefix)) {
            row.cells[0].remove_prefix(prefix.size());
        }
    }

    std::string text_;
    Layout layout_;
    std::function<NextLines()> open_rest_;
    std::string unquoting_;
    std::string asking_for_sets_;
    bool takes_sets_;
    /// The number of cells that a row must have. It excludes the unnamed columns at the end.
    std::size_t needed_width_;
};

} // namespace

std::unique_ptr<Table> make_delimited_table(std::string text, const ReadOptions& options, const Dialect* dialect) {
    auto layout = dialect != nullptr ? detect_layout(text, *dialect, options) : detect_layout(text, options);
    return std::make_unique<DelimitedTable>(std::move(text), std::move(layout), options);
}

} // namespace eigenscope::data
