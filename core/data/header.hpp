#pragma once

#include "core/data/record_parser.hpp"

#include <span>

// Finds the header among the first records of a delimited text.
namespace eigenscope::data {

/// A broken record has no cells.
using Record = std::vector<std::string>;

std::vector<Record> first_records(std::string_view text, Dialect dialect);

struct UsualWidth {
    std::size_t cells = 1;
    /// The share of the records that have so many.
    double share = 0;
};

UsualWidth usual_width(std::span<const Record> records);

/// The position of a record that names columns as data sets or `options` do.
std::optional<std::size_t> find_named_header(std::span<const Record> records, const ReadOptions& options);

/// That, or else a first full record that differs from the rest as names do from values. Throws InputError if it could
/// as well be a row.
std::optional<std::size_t> find_header(std::span<const Record> records, const ReadOptions& options);

} // namespace eigenscope::data
