#pragma once

#include "core/data/formats/record_parser.hpp"

#include <span>

// Finds the header among the first records of a delimited text.
namespace eigenscope::data {

/// A broken record has no cells.
struct Record : std::vector<std::string> {
    using std::vector<std::string>::vector;

    /// Whether a blank row comes before it.
    bool after_gap = false;
};

std::vector<Record> first_records(std::string_view text, Dialect dialect);

struct UsualWidth {
    std::size_t cells = 1;
    /// The share of the records that have this number of cells.
    double share = 0;
};

UsualWidth usual_width(std::span<const Record> records);

/// Returns the position of a record that holds well-known column names, or names from `options`.
std::optional<std::size_t> find_named_header(std::span<const Record> records, const ReadOptions& options);

/// Whether the first record is the "0,1,2" that pandas writes for columns without names.
bool starts_with_numbering(std::span<const Record> records);

/// Whether the first record is a header that lacks a cell above R's row names. `quoted` says whether the header is in
/// quotes.
bool has_row_names(std::span<const Record> records, bool quoted);

/// Finds a header with known names, or else a record at the top that differs from the rest as names differ from values.
/// Throws InputError if that record could equally be data.
std::optional<std::size_t> find_header(std::span<const Record> records, const ReadOptions& options);

} // namespace eigenscope::data
