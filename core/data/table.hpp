#pragma once

#include "core/data/reader.hpp"

#include <functional>
#include <memory>
#include <string_view>

// What every format is turned into, so that columns are chosen and rows are checked in one place.
namespace eigenscope::data {

struct Row {
    /// From 1; see `Table::place_of`.
    std::size_t position = 0;
    /// Valid until the next row.
    std::vector<std::string_view> cells;
    /// Why the row cannot be read, to follow "line 7 "; empty if it can.
    std::string problem;
    /// In JSON and Parquet, which empty cells hold an empty text or list, rather than null.
    std::vector<std::size_t> stated_empty;

    /// Empty where the row lacks the column.
    std::string_view cell(std::size_t column) const { return column < cells.size() ? cells[column] : ""; }
};

/// Returns whether to go on.
using RowVisitor = std::function<bool(const Row&)>;

/// Gives the next lines of a text, and none at its end.
using NextLines = std::function<std::string()>;

/// Errors do not name the file: `naming_the_file` adds that.
class Table {
public:
    virtual ~Table() = default;

    /// Visits the rows from the first, without the blank ones. May be called again.
    virtual void scan(const RowVisitor& visit) = 0;
    virtual std::string place_of(const Row& row) const { return fmt::format("line {}", row.position); }
    /// For a table of the start of a text: makes each scan go on with the lines that `open_rest` gives. Returns false
    /// if its format cannot be read in parts.
    virtual bool continue_with(const std::function<NextLines()>& /*open_rest*/) { return false; }

    std::string format;
    /// A scan of JSON adds the keys that it meets.
    std::vector<std::string> column_names;
    /// False if the names are only positions.
    bool named = true;
    /// Makes scans visit the blank rows too, but for those that only pad the end of a table.
    bool keeps_blank_rows = false;
    /// For one column of text: its lines, blank ones included. Otherwise 0.
    std::size_t lines = 0;
    /// It has no more rows than this, unless it goes on in further parts.
    std::size_t most_rows = 0;
    /// Whether the format has a null, so that an empty cell is one unless `Row::stated_empty` lists it.
    bool has_nulls = false;
    /// Whether semicolons part its cells, as they do where numbers have a decimal comma.
    bool has_semicolons = false;
    std::vector<std::string> notes;
    /// One of the notes that errors repeat, as its guess may be their cause.
    std::string source_advice;
};

/// The file that exists along the path, and the rest of the path, which leads into it. Throws InputError without one.
std::pair<std::filesystem::path, std::string> divide_path(const std::filesystem::path& path);

/// Opens a file, a folder per class, or either inside archives.
std::unique_ptr<Table> open_table(const std::filesystem::path& path, const ReadOptions& options);

/// The first few megabytes' lines of a large file that is not packed; null for any other.
std::unique_ptr<Table> open_table_start(const std::filesystem::path& path, const ReadOptions& options);

/// As `open_table`, but holds only a few megabytes at a time where the format allows.
std::unique_ptr<Table> open_table_in_parts(const std::filesystem::path& path, const ReadOptions& options);

/// Recognises the format of unpacked content.
std::unique_ptr<Table> parse_table(std::string bytes, const ReadOptions& options);

struct Dialect;

/// CSV, TSV and their kin, and lines of text. `text` is UTF-8. Without a `dialect`, that is found too.
std::unique_ptr<Table> make_delimited_table(std::string text, const ReadOptions& options,
                                            const Dialect* dialect = nullptr);

bool looks_like_json(std::string_view text);
std::unique_ptr<Table> make_json_table(std::string text);

std::unique_ptr<Table> make_parquet_table(std::string bytes, const ReadOptions& options);

/// A vector of labels that NumPy saved.
std::unique_ptr<Table> make_npy_table(std::string_view bytes);

/// Throws InputError, before any row is held, if there are more than the limit.
void check_row_count(Table& table);

/// Chooses the columns and checks every row.
Dataset read_table(Table& table, const ReadOptions& options, const Progress& progress = {});

/// Calls `read`, and puts the path before its errors.
template <typename Read>
auto naming_the_file(const std::filesystem::path& path, Read read) {
    try {
        return read();
    } catch (const InputError& error) {
        throw InputError("{}: {}", path.string(), error.what());
    }
}

} // namespace eigenscope::data
