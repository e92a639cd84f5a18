#include "core/data/dialect.hpp"

#include "core/base/strings.hpp"
#include "core/data/column_names.hpp"
#include "core/data/header.hpp"

#include <algorithm>
#include <set>

namespace eigenscope::data {

namespace {

/// "1 some text", or fastText's "__label__good some text".
bool is_labelled_lines(std::string_view text) {
    const auto sample = first_records(text, {.delimiter = ' '});
    std::set<std::string> labels;
    for (const auto& record : sample) {
        if (record.size() != 2 ||
            !(record[0].starts_with("__label__") || (record[0].size() <= 2 && parse_integer(record[0])))) {
            return false;
        }
        labels.insert(record[0]);
    }
    return labels.size() < sample.size();
}

/// The delimiter that finds a known header, or else the most even rows.
Dialect choose_delimiter(std::string_view text, const ReadOptions& options) {
    Dialect best{.delimiter = '\n'};
    double best_evenness = 0.5;
    for (const char delimiter : {'\t', ',', ';', '|'}) {
        for (const bool quoted : {true, false}) {
            const Dialect dialect{.delimiter = delimiter, .quoted = quoted};
            const auto sample = first_records(text, dialect);
            if (options.header.value_or(true) && find_named_header(sample, options)) {
                return dialect;
            }
            const auto title_end = std::ranges::find_if(sample, [](const auto& record) { return record.size() != 1; });
            const auto title_size = std::min<std::size_t>(title_end - sample.begin(), sample.size() / 3);
            const auto [width, evenness] = usual_width(std::span(sample).subspan(title_size));
            // Prose has commas, but hardly ever tabs.
            const double weight = delimiter == '\t' ? 1.5 : 1;
            if (width > 1 && evenness * weight > best_evenness) {
                best = dialect;
                best_evenness = evenness * weight;
            }
        }
    }
    if (best_evenness < 0.95 && is_labelled_lines(text)) {
        return {.delimiter = ' '};
    }
    // A header alone on its line rules out any delimiter.
    return is_known_name(text.substr(0, text.find('\n'))) && best.delimiter != '\t' ? Dialect{.delimiter = '\n'} : best;
}

struct Reading {
    std::size_t rows = 0;
    std::size_t misfits = 0;
    QuoteUse quotes;
};

Reading try_reading(std::string_view text, Dialect dialect) {
    const auto width = usual_width(first_records(text, dialect)).cells;
    Reading reading;
    RecordParser parser(text, dialect);
    for (Row row; parser.next(row); ++reading.rows) {
        reading.misfits += !row.problem.empty() || row.cells.size() != width ? 1 : 0;
    }
    reading.quotes = parser.quote_use();
    return reading;
}

/// In GLUE's TSVs a cell may start with a quote that is part of the text, and a spreadsheet's TSV looks much the same.
/// Only the whole file tells them apart, so it is read both ways.
bool uses_quotes(std::string_view text, char delimiter, std::vector<std::string>& notes) {
    if (text.find('"') == std::string_view::npos) {
        return false;
    }
    const auto quoted = try_reading(text, {.delimiter = delimiter, .quoted = true});
    if (quoted.quotes.enclosed_cells == 0) {
        return false;
    }
    const auto plain = try_reading(text, {.delimiter = delimiter});
    const bool in_every_row = quoted.quotes.enclosed_cells >= quoted.rows;
    // Where both readings fit, joining lines would hide rows, and is not done on a guess.
    const bool as_a_writer_would =
        quoted.rows == plain.rows && quoted.quotes.bare == 0 && (quoted.quotes.needed > 0 || in_every_row);
    const bool enclosing = quoted.misfits == plain.misfits ? as_a_writer_would : quoted.misfits < plain.misfits;
    if (enclosing) {
        notes.emplace_back("Quotes were read as a spreadsheet writes them; pass --quotes plain if they are text.");
    } else if (quoted.misfits == plain.misfits && quoted.quotes.bare == 0) {
        notes.emplace_back("Quotes were read as text; pass --quotes csv if they enclose cells.");
    }
    return enclosing;
}

/// Whether a space follows every delimiter in the first rows.
bool is_padded(std::string_view text, const Layout& layout) {
    // Read without quotes, as an enclosed cell loses the space before it.
    const auto sample = first_records(text, {.delimiter = layout.dialect.delimiter});
    const auto records = std::span(sample).subspan(std::min(layout.title_records, sample.size()));
    const auto spaced = [](const Record& record) {
        return record.size() > 1 &&
               std::all_of(record.begin() + 1, record.end(), [](const auto& cell) { return cell.starts_with(' '); });
    };
    return !records.empty() && spaced(records.front()) &&
           std::ranges::count_if(records, spaced) * 2 >= std::ssize(records);
}

} // namespace

Layout detect_layout(std::string_view text, const ReadOptions& options) {
    Layout layout{.dialect = choose_delimiter(text, options)};
    const char delimiter = layout.dialect.delimiter;
    if (delimiter != ' ') {
        const bool csv = delimiter == ',' || delimiter == ';';
        layout.dialect.quoted = options.quoted ? *options.quoted : csv || uses_quotes(text, delimiter, layout.notes);
    }

    const auto sample = first_records(text, layout.dialect);
    layout.width = usual_width(sample).cells;
    if (const auto header = find_header(sample, options)) {
        layout.title_records = *header;
        layout.header = sample[*header];
        layout.width = layout.header.size();
        if (!options.header && std::ranges::none_of(layout.header, is_known_name)) {
            layout.notes.emplace_back("The first row was taken as the header; pass --header no if it is data.");
        }
    } else if (!options.header && delimiter != ' ') {
        layout.notes.emplace_back("The first row was taken as data; pass --header yes if it names the columns.");
    }
    layout.dialect.padded = delimiter != ' ' && is_padded(text, layout);
    return layout;
}

} // namespace eigenscope::data
