#pragma once

#include "core/data/reader.hpp"

#include <functional>
#include <memory>
#include <string_view>

// The interface that every format implements, so that columns are chosen and rows are checked in one place.
namespace eigenscope::data {

struct Row {
    /// The row's position, counted from 1; see `Table::place_of`.
    std::size_t position = 0;
    /// The views are valid until the next row is read.
    std::vector<std::string_view> cells;
    /// Why the row cannot be read, worded to follow "line 7 "; empty if it can.
    std::string problem;
    /// In JSON and Parquet, which empty cells hold an empty text or list, rather than null.
    std::vector<std::size_t> stated_empty;

    /// Returns an empty cell if the row lacks the column.
    std::string_view cell(std::size_t column) const { return column < cells.size() ? cells[column] : ""; }
};

/// Returns whether to continue the scan.
using RowVisitor = std::function<bool(const Row&)>;

/// Returns the next lines of a text, or an empty string at its end.
using NextLines = std::function<std::string()>;

/// Errors do not name the file: `naming_the_file` adds that.
class Table {
public:
    virtual ~Table() = default;

    /// Visits the rows from the first, without the blank ones. May be called again.
    virtual void scan(const RowVisitor& visit) = 0;
    virtual std::string place_of(const Row& row) const { return fmt::format("line {}", row.position); }
    /// Makes each scan of a table that holds only the start of a text continue with the lines from `open_rest`. Returns
    /// false if the format cannot be read in parts.
    virtual bool continue_with(const std::function<NextLines()>& /*open_rest*/) { return false; }

    std::string format;
    /// A scan of JSON adds the keys that it meets.
    std::vector<std::string> column_names;
    /// False if the names are only positions.
    bool named = true;
    /// Whether scans also visit blank rows, except those that only pad the end of the table.
    bool keeps_blank_rows = false;
    /// Whether a row may have more cells than the table has columns. Those cells are then left out.
    bool drops_extra_cells = false;
    /// The number of lines, blank ones included, if the table is a single column of text. Otherwise 0.
    std::size_t lines = 0;
    /// An upper bound on the number of rows, unless the table continues in further parts.
    std::size_t most_rows = 0;
    /// Whether the format has nulls. An empty cell is then null unless `Row::stated_empty` lists it.
    bool has_nulls = false;
    /// Whether cells are separated by semicolons, as is usual where numbers have a decimal comma.
    bool has_semicolons = false;
    std::vector<std::string> notes;
    /// A note that errors repeat, because the guess that it describes may be their cause.
    std::string source_advice;
};

/// Splits a path into the file that exists and the remaining path inside it. Throws InputError if no such file exists.
std::pair<std::filesystem::path, std::string> divide_path(const std::filesystem::path& path);

/// Opens a file, a folder per class, or either inside archives.
std::unique_ptr<Table> open_table(const std::filesystem::path& path, const ReadOptions& options);

/// Opens the lines in the first few megabytes of a large, uncompressed file. Returns null for any other file.
std::unique_ptr<Table> open_table_start(const std::filesystem::path& path, const ReadOptions& options);

/// As `open_table`, but holds only a few megabytes at a time where the format allows.
std::unique_ptr<Table> open_table_in_parts(const std::filesystem::path& path, const ReadOptions& options);

/// Recognises the format of unpacked content.
std::unique_ptr<Table> parse_table(std::string bytes, const ReadOptions& options);

struct Dialect;

/// Reads CSV, TSV, similar formats and lines of text. `text` is UTF-8. The dialect is detected if none is given.
std::unique_ptr<Table> make_delimited_table(std::string text, const ReadOptions& options,
                                            const Dialect* dialect = nullptr);

bool looks_like_json(std::string_view text);
std::unique_ptr<Table> make_json_table(std::string text);

std::unique_ptr<Table> make_parquet_table(std::string bytes, const ReadOptions& options);

/// Reads a vector of labels that NumPy saved.
std::unique_ptr<Table> make_npy_table(std::string_view bytes);

/// Throws InputError if the table has more rows than the limit, before any row is held in memory.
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
