#pragma once

#include "core/data/formats/record_parser.hpp"

namespace eigenscope::data {

/// The shape of a delimited text.
struct Layout {
    Dialect dialect;
    /// Cells a row.
    std::size_t width = 1;
    /// Empty if there is none.
    std::vector<std::string> header;
    /// Records, not lines, above the first row.
    std::size_t skipped_records = 0;
    std::vector<std::string> notes;
};

/// Finds the delimiter, the quoting and the header, where `options` leaves them open.
Layout detect_layout(std::string_view text, const ReadOptions& options);

/// Finds the header alone.
Layout detect_layout(std::string_view text, Dialect dialect, const ReadOptions& options);

} // namespace eigenscope::data
