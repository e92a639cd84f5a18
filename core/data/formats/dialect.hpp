#pragma once

#include "core/data/formats/record_parser.hpp"

namespace eigenscope::data {

/// The shape of a delimited text.
struct Layout {
    Dialect dialect;
    /// The number of cells in each row.
    std::size_t width = 1;
    /// Empty if the text has no header.
    std::vector<std::string> header;
    /// The number of records, not lines, above the first data row.
    std::size_t skipped_records = 0;
    std::vector<std::string> notes;
};

/// Finds the delimiter, the quoting and the header, where `options` leaves them open.
Layout detect_layout(std::string_view text, const ReadOptions& options);

/// Finds only the header, for a known dialect.
Layout detect_layout(std::string_view text, Dialect dialect, const ReadOptions& options);

} // namespace eigenscope::data
