#pragma once

#include "core/data/columns.hpp"

#include <span>

namespace eigenscope::data {

/// Reads a file's rows in batches, with all their cells, and ignores labels. Delimited and JSON Lines files, plain or
/// compressed, are never held in memory whole. Other formats, UTF-16 files and pipes are.
class RowStream {
public:
    struct Cells {
        /// One value for each of `column_names`.
        std::vector<std::string> values;
        bool has_text = true;
    };

    struct Batch {
        std::vector<Cells> rows;
        /// One example for each row that has a text.
        std::vector<Example> examples;
    };

    /// Checks and counts every row. `usual_text` is taken where `options` names no text and the file has those columns.
    /// Throws InputError as `read_dataset` does.
    RowStream(std::filesystem::path path, ReadOptions options, const std::vector<std::string>& usual_text,
              const Progress& progress);

    /// Excludes the unnamed, empty columns that a trailing separator leaves at the end.
    const std::vector<std::string>& column_names() const { return column_names_; }
    std::vector<std::string> text_columns() const { return text_column_names(*table_, choice_); }
    std::size_t rows() const { return rows_; }
    const std::vector<std::string>& notes() const { return notes_; }

    /// A batch also ends once its cells hold 4 MB, so that long texts take no more memory than short ones.
    void read(std::size_t batch_rows, const std::function<void(const Batch&)>& take);

private:
    void open(const std::vector<std::string>& usual_text);
    void check_rows(const Progress& progress);
    /// A row that lacks only its text keeps its place in the output, unless bad rows are skipped.
    bool lacks_only_text(const Row& row) const;

    std::filesystem::path path_;
    ReadOptions options_;
    std::unique_ptr<Table> table_;
    ColumnChoice choice_;
    std::vector<std::string> column_names_;
    std::size_t rows_ = 0;
    std::vector<std::string> notes_;
};

} // namespace eigenscope::data
