#include "core/data/row_stream.hpp"

#include "core/base/strings.hpp"
#include "core/data/formats/encoding.hpp"

#include <algorithm>

namespace eigenscope::data {

RowStream::RowStream(std::filesystem::path path, ReadOptions options, const std::vector<std::string>& usual_text,
                     const Progress& progress)
    : path_(std::move(path)), options_(std::move(options)) {
    options_.ignore_labels = true;
    naming_the_file(path_, [&] {
        open(usual_text);
        choice_ = choose_columns(*table_, options_);
        notes_ = table_->notes;
        std::ranges::copy(choice_.notes, std::back_inserter(notes_));
        table_->keeps_blank_rows = true;
        check_rows(progress);
    });
}

void RowStream::open(const std::vector<std::string>& usual_text) {
    table_ = open_table_in_parts(path_, options_);
    // In a file with a single column, only the expected name distinguishes a header from a text.
    const auto& names = options_.text.empty() ? usual_text : options_.text;
    if (!table_->named && !options_.header && table_->column_names.size() == 1 && names.size() == 1 &&
        !parse_integer(names.front()) && std::filesystem::is_regular_file(path_)) {
        table_->scan([&](const Row& row) {
            options_.header = trimmed(row.cell(0)) == names.front() ? std::optional(true) : std::nullopt;
            return false;
        });
        table_ = options_.header ? open_table_in_parts(path_, options_) : std::move(table_);
    }
    const auto has = [&](const std::string& text) { return has_columns(*table_, text); };
    if (options_.text.empty() && std::ranges::all_of(usual_text, has)) {
        options_.text = usual_text;
    }
}

bool RowStream::lacks_only_text(const Row& row) const {
    const auto is_empty = [&](const auto& joined) {
        return std::ranges::all_of(joined, [&](std::size_t column) { return trimmed(row.cell(column)).empty(); });
    };
    return !options_.skip_bad_rows && row.problem.empty() && std::ranges::any_of(choice_.texts, is_empty);
}

void RowStream::check_rows(const Progress& progress) {
    constexpr std::size_t rows_per_report = 16384;
    BadRows bad_rows(options_);
    std::size_t filled_width = 1;
    std::size_t textless = 0;
    std::string first_textless;
    table_->scan([&](const Row& row) {
        Example example;
        if (lacks_only_text(row)) {
            first_textless = textless++ == 0 ? table_->place_of(row) : first_textless;
        } else if (const auto problem = read_texts(*table_, choice_, options_, row, example); !problem.empty()) {
            bad_rows.reject(fmt::format("{} {}", table_->place_of(row), problem));
            return true;
        }
        for (auto column = filled_width; column < row.cells.size(); ++column) {
            filled_width = trimmed(row.cells[column]).empty() ? filled_width : column + 1;
        }
        if (++rows_ % rows_per_report == 0) {
            progress.advance("Checking rows", rows_, 0);
        }
        return true;
    });
    if (textless > 0 && textless == rows_) {
        throw InputError("none of its rows has a text in {}", join(text_columns(), " and "));
    }
    bad_rows.report(rows_, notes_);
    if (textless > 0) {
        notes_.push_back(fmt::format("Left the prediction empty in {} without a text. The first is {}.",
                                     counted(textless, "row"), first_textless));
    }
    column_names_ = table_->column_names;
    while (column_names_.size() > filled_width && column_names_.back() == std::to_string(column_names_.size())) {
        column_names_.pop_back();
    }
}

void RowStream::read(std::size_t batch_rows, const std::function<void(const Batch&)>& take) {
    constexpr std::size_t most_bytes = 4 << 20;
    Batch batch;
    std::size_t bytes = 0;
    table_->scan([&](const Row& row) {
        Example example;
        const bool has_text = read_texts(*table_, choice_, options_, row, example).empty();
        if (has_text) {
            batch.examples.push_back(std::move(example));
        }
        if (has_text || lacks_only_text(row)) {
            auto& cells = batch.rows.emplace_back(Cells{.has_text = has_text}).values;
            std::ranges::transform(row.cells, std::back_inserter(cells), repaired_utf8);
            cells.resize(column_names().size());
            std::ranges::for_each(cells, [&](const std::string& cell) { bytes += cell.size(); });
        }
        if (batch.rows.size() == batch_rows || bytes >= most_bytes) {
            bytes = 0;
            take(std::exchange(batch, {}));
        }
        return true;
    });
    if (!batch.rows.empty()) {
        take(batch);
    }
}

} // namespace eigenscope::data
