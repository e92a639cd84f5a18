#include "core/data/formats/dialect.hpp"

#include "core/base/strings.hpp"
#include "core/data/column_names.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/header.hpp"
#include "core/data/labels/labels.hpp"

#include <algorithm>
#include <set>

namespace eigenscope::data {

namespace {

/// Whether the lines look like "1 some text", or like fastText's "__label__good some text".
bool is_labelled_lines(std::string_view text) {
    const auto sample = first_records(text, {.delimiter = ' '});
    std::set<std::string> labels;
    for (const auto& record : sample) {
        if (record.size() != 2 ||
            !(record[0].starts_with("__label__") || (record[0].size() <= 2 && label_number(record[0]) &&
                                                     !record[0].ends_with('.') && !record[0].ends_with(',')))) {
            return false;
        }
        labels.insert(record[0]);
    }
    return labels.size() < sample.size();
}

/// The default format of R's write.table: quoted cells separated by spaces.
constexpr Dialect r_dialect{.delimiter = ' ', .quoted = true, .backslashes = true};

bool is_r_table(std::string_view text) {
    const auto sample = text.starts_with('"') ? first_records(text, r_dialect) : std::vector<Record>();
    if (sample.size() < 2 || sample[0].empty()) {
        return false;
    }
    const auto [width, evenness] = usual_width(std::span(sample).subspan(1));
    const bool fits = width > 1 && evenness >= 0.95 && (sample[0].size() == width || sample[0].size() + 1 == width);
    RecordParser parser(text, r_dialect);
    Row row;
    for (std::size_t record = 0; fits && record < sample.size(); ++record) {
        parser.next(row);
    }
    // R quotes every text.
    return fits && parser.quote_use().enclosed_cells >= sample.size();
}

/// Labels repeat, unlike a table's rows, so a comma or a space in repeating lines is part of the label.
bool is_list_of_labels(std::string_view text, const ReadOptions& options) {
    const auto lines = first_records(text, {.delimiter = '\n'});
    const std::set<std::vector<std::string>> distinct(lines.begin(), lines.end());
    const auto has_tab = [](const Record& line) {
        return !line.empty() && trimmed(line[0]).find('\t') != std::string_view::npos;
    };
    return options.labels_only && !options.label && distinct.size() < lines.size() &&
           std::ranges::none_of(lines, has_tab);
}

/// Chooses the delimiter that reveals a known header, or else the one that gives the most consistent row widths.
Dialect choose_delimiter(std::string_view text, const ReadOptions& options) {
    if (is_r_table(text)) {
        return r_dialect;
    }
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
    if (is_list_of_labels(text, options)) {
        return {.delimiter = '\n'};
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

/// Whether quotes are escaped with backslashes, as R's write.table does with any delimiter.
bool uses_backslashes(std::string_view text, char delimiter) {
    if (!text.starts_with('"') || text.find("\\\"") == std::string_view::npos) {
        return false;
    }
    const auto escaped = try_reading(text, {.delimiter = delimiter, .quoted = true, .backslashes = true});
    return escaped.quotes.bare == 0 &&
           escaped.misfits < try_reading(text, {.delimiter = delimiter, .quoted = true}).misfits;
}

/// In GLUE's TSVs a cell may start with a quote that is part of the text, and a spreadsheet's TSV looks much the same.
/// Only the whole file tells them apart, so it is read both ways.
bool uses_quotes(std::string_view text, char delimiter, const ReadOptions& options, std::vector<std::string>& notes) {
    if (text.find('"') == std::string_view::npos) {
        return false;
    }
    const auto quoted = try_reading(text, {.delimiter = delimiter, .quoted = true});
    if (quoted.quotes.enclosed_cells == 0) {
        return false;
    }
    const auto plain = try_reading(text, {.delimiter = delimiter});
    const bool in_every_row = quoted.quotes.enclosed_cells >= quoted.rows;
    // If both readings fit, lines are not joined on a guess, since that would hide rows.
    const bool as_a_writer_would =
        quoted.rows == plain.rows && quoted.quotes.bare == 0 && (quoted.quotes.needed > 0 || in_every_row);
    // One column fits any lines, so such a CSV is recognised by its header, or by having no misplaced quote.
    const bool one_column_csv = delimiter == '\n' && (is_known_name(text.substr(0, text.find('\n'))) ||
                                                      (quoted.quotes.bare == 0 && quoted.quotes.needed > 0));
    const bool enclosing =
        quoted.misfits == plain.misfits ? as_a_writer_would || one_column_csv : quoted.misfits < plain.misfits;
    if (enclosing) {
        notes.push_back(fmt::format("Quotes were read as a spreadsheet writes them; {} if they are text.",
                                    options.asking(settings::plain_quotes)));
    } else if (quoted.misfits == plain.misfits && quoted.quotes.bare == 0) {
        notes.push_back(
            fmt::format("Quotes were read as text; {} if they enclose cells.", options.asking(settings::csv_quotes)));
    }
    return enclosing;
}

/// Whether a space follows every delimiter in the first rows.
bool is_padded(std::string_view text, char delimiter, std::size_t title_records) {
    // Parses without quoting, since a quoted cell loses the space before it.
    const auto sample = first_records(text, {.delimiter = delimiter});
    const auto records = std::span(sample).subspan(std::min(title_records, sample.size()));
    const auto spaced = [](const Record& record) {
        return record.size() > 1 &&
               std::all_of(record.begin() + 1, record.end(), [](const auto& cell) { return cell.starts_with(' '); });
    };
    return !records.empty() && spaced(records.front()) &&
           std::ranges::count_if(records, spaced) * 2 >= std::ssize(records);
}

} // namespace

Layout detect_layout(std::string_view text, Dialect dialect, const ReadOptions& options) {
    auto sample = first_records(text, dialect);
    const bool may_have_header = options.header.value_or(true);
    const bool row_names = may_have_header && has_row_names(sample, text.starts_with('"'));
    if (row_names) {
        sample[0].insert(sample[0].begin(), "");
    }
    Layout layout{.dialect = dialect, .width = usual_width(sample).cells};
    if (options.labels_only && layout.width == 1) {
        // The label file's reader knows how many labels to expect, so it can detect a header more reliably.
        return layout;
    }
    if (!options.header && may_have_header && starts_with_numbering(sample)) {
        // These numbers are not used as names, so columns are still counted from 1.
        layout.skipped_records = 1;
        layout.notes.push_back(
            fmt::format("Left out the first row, as pandas' numbering of the columns; {} if it is data.",
                        options.asking(settings::no_header)));
    } else if (const auto header = row_names ? 0 : find_header(sample, options)) {
        layout.skipped_records = *header + 1;
        layout.header = sample[*header];
        layout.width = layout.header.size();
        if (!options.header && std::ranges::none_of(layout.header, is_known_name)) {
            layout.notes.push_back(fmt::format("The {} was taken as the header; {} if it is data.",
                                               *header == 0 ? "first row" : "row with " + excerpt(join(layout.header)),
                                               options.asking(settings::no_header)));
        }
        if (*header > 0) {
            layout.notes.push_back(fmt::format("Left out the title of {} above the header, which starts {}.",
                                               counted(*header, "line"), excerpt(trimmed(text))));
        }
    } else if (!options.header && (dialect.delimiter != ' ' || dialect.quoted)) {
        layout.notes.push_back(fmt::format("The first row was taken as data; {} if it names the columns.",
                                           options.asking(settings::header)));
    }
    return layout;
}

Layout detect_layout(std::string_view text, const ReadOptions& options) {
    auto dialect = choose_delimiter(text, options);
    const char delimiter = dialect.delimiter;
    std::vector<std::string> notes;
    if (delimiter != ' ') {
        dialect.backslashes = uses_backslashes(text, delimiter);
        const bool csv = delimiter == ',' || delimiter == ';' || dialect.backslashes;
        dialect.quoted = options.quoted ? *options.quoted : csv || uses_quotes(text, delimiter, options, notes);
    }
    auto layout = detect_layout(text, dialect, options);
    layout.notes.insert(layout.notes.begin(), notes.begin(), notes.end());
    layout.dialect.padded =
        delimiter != ' ' && is_padded(text, delimiter, layout.skipped_records - (layout.header.empty() ? 0 : 1));
    return layout;
}

} // namespace eigenscope::data
