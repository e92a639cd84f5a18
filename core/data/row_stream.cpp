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
        table_ = open_table_in_parts(path_, options_);
        const auto has = [&](const std::string& text) { return has_columns(*table_, text); };
        if (options_.text.empty() && std::ranges::all_of(usual_text, has)) {
            options_.text = usual_text;
        }
        choice_ = choose_columns(*table_, options_);
        notes_ = table_->notes;
        std::ranges::copy(choice_.notes, std::back_inserter(notes_));
        check_rows(progress);
    });
}

void RowStream::check_rows(const Progress& progress) {
    constexpr std::size_t rows_per_report = 16384;
    BadRows bad_rows(options_);
    table_->scan([&](const Row& row) {
        Example example;
        if (const auto problem = read_texts(*table_, choice_, options_, row, example); !problem.empty()) {
            bad_rows.reject(fmt::format("{} {}", table_->place_of(row), problem));
        } else if (++rows_ % rows_per_report == 0) {
            progress.advance("Checking rows", rows_, 0);
        }
        return true;
    });
    bad_rows.report(rows_, notes_);
}

void RowStream::read(std::size_t batch_rows, const std::function<void(const Batch&)>& take) {
    constexpr std::size_t most_bytes = 4 << 20;
    Batch batch;
    std::size_t bytes = 0;
    table_->scan([&](const Row& row) {
        if (Example example; read_texts(*table_, choice_, options_, row, example).empty()) {
            batch.examples.push_back(std::move(example));
            auto& cells = batch.cells.emplace_back();
            std::ranges::transform(row.cells, std::back_inserter(cells), repaired_utf8);
            cells.resize(column_names().size());
            std::ranges::for_each(cells, [&](const std::string& cell) { bytes += cell.size(); });
        }
        if (batch.examples.size() == batch_rows || bytes >= most_bytes) {
            bytes = 0;
            take(std::exchange(batch, {}));
        }
        return true;
    });
    if (!batch.examples.empty()) {
        take(batch);
    }
}

} // namespace eigenscope::data
