#pragma once

#include "core/data/table.hpp"

#include <deque>

namespace eigenscope::data {

/// How a text divides into cells.
struct Dialect {
    /// LF means one cell per line. A space splits a line only once, as in "label text", unless cells are quoted.
    char delimiter = '\t';
    bool quoted = false;
    /// Whether a space follows each delimiter, as in files typed by hand.
    bool padded = false;
    /// Whether a quote inside quotes follows a backslash, as R writes it, rather than being doubled.
    bool backslashes = false;
};

/// How a text has used quotes so far, which tells whether a CSV writer made it.
struct QuoteUse {
    std::size_t enclosed_cells = 0;
    /// The number of enclosed cells that a spreadsheet would have had to quote.
    std::size_t needed = 0;
    /// The number of unquoted cells that contain a quote, which no CSV writer produces.
    std::size_t bare = 0;
};

bool is_blank(const Row& row);

/// Reads delimited text a record at a time. After a broken record it goes on with the next line, so that one stray
/// quote costs one row.
class RecordParser {
public:
    /// `unquoting` is the advice that tells the user how to read quotes as plain text.
    RecordParser(std::string_view text, Dialect dialect, std::string unquoting = {})
        : rest_(text), dialect_(dialect), unquoting_(std::move(unquoting)) {}

    /// Fills `row` with the next record that is not blank. Returns false at the end.
    bool next(Row& row);
    /// Like `next`, but does not skip blank records.
    bool next_or_blank(Row& row);

    std::string_view unread() const { return rest_; }
    /// Continues parsing in a new buffer, which must start with the unread text.
    void continue_in(std::string_view text) { rest_ = text; }

    const QuoteUse& quote_use() const { return quote_use_; }

private:
    void read_plain_line(std::string_view line, Row& row) const;
    /// Returns the record's size, its line end included, or sets the row's problem.
    std::size_t read_quoted_record(Row& row);
    /// Reads the cell whose opening quote is at `position`, and moves `position` past the closing quote.
    bool read_enclosed_cell(std::size_t& position, Row& row);

    std::string_view rest_;
    Dialect dialect_;
    std::string unquoting_;
    std::size_t line_ = 1;
    QuoteUse quote_use_;
    /// The row's cells that had escaped quotes. It is a deque because views point into its strings.
    std::deque<std::string> unescaped_;
};

} // namespace eigenscope::data
