#include "core/data/dialect.hpp"

#include "core/base/strings.hpp"
#include "core/data/column_names.hpp"
#include "core/data/encoding.hpp"

#include <algorithm>
#include <set>

namespace eigenscope::data {

namespace {

/// A broken record has no cells.
using Record = std::vector<std::string>;
using Sample = std::vector<Record>;

constexpr std::size_t sample_size = 200;
constexpr std::size_t max_title_records = 20;

Sample sample_of(std::string_view text, Dialect dialect) {
    Sample sample;
    RecordParser parser(text, dialect);
    for (Row row; sample.size() < sample_size && parser.next(row);) {
        sample.emplace_back(row.cells.begin(), row.problem.empty() ? row.cells.end() : row.cells.begin());
    }
    return sample;
}

std::size_t filled_cells(const Record& record) {
    return std::ranges::count_if(record, [](const auto& cell) { return !stripped(cell).empty(); });
}

/// The commonest number of cells, and the share of the records that have it.
std::pair<std::size_t, double> usual_width(std::span<const Record> records) {
    std::map<std::size_t, std::size_t> counts;
    std::size_t width = 1;
    for (const auto& record : records) {
        if (!record.empty() && ++counts[record.size()] > counts[width]) {
            width = record.size();
        }
    }
    return {width, records.empty() ? 0 : static_cast<double>(counts[width]) / static_cast<double>(records.size())};
}

/// The record that names columns as data sets or the user do.
std::optional<std::size_t> find_named_header(const Sample& sample, const ReadOptions& options) {
    const auto is_name = [&](const std::string& cell) {
        const auto asked = [&](const std::string& name) {
            return !parse_number(name) && name_key(name) == name_key(cell);
        };
        return is_known_name(cell) || std::ranges::any_of(options.text, asked) ||
               (options.label && asked(*options.label));
    };
    bool below_data = false;
    for (std::size_t index = 0; index < std::min(sample.size(), max_title_records); ++index) {
        const auto& record = sample[index];
        std::size_t names = 0;
        for (std::size_t column = 0; column < record.size(); ++column) {
            // "question" is a class, not a name, if other rows have it too.
            const auto repeats = [&](const Record& other) {
                return other.size() == record.size() && other[column] == record[column] && other != record;
            };
            names += is_name(record[column]) && std::ranges::none_of(sample, repeats) ? 1 : 0;
        }
        const bool divided = record.size() > 1;
        if (divided && (names >= 2 || (names == 1 && !below_data))) {
            return index;
        }
        below_data = below_data || filled_cells(record) > 1;
    }
    return std::nullopt;
}

/// Whether the first record differs from the rest as names do from values.
bool starts_with_header(std::span<const Record> records) {
    constexpr std::size_t longest_name = 40;
    const auto& first = records.front();
    if (first.size() == 1) {
        return is_known_name(first[0]);
    }
    const auto could_be_name = [](const auto& cell) { return cell.size() <= longest_name && !parse_number(cell); };
    if (records.size() < 2 || !std::ranges::all_of(first, could_be_name)) {
        return false;
    }
    for (std::size_t column = 0; column < first.size(); ++column) {
        std::vector<std::string> values;
        for (const auto& record : records.subspan(1)) {
            if (record.size() == first.size()) {
                values.push_back(folded(record[column]));
            }
        }
        const std::set distinct(values.begin(), values.end());
        const bool numeric =
            std::ranges::all_of(distinct, [](const auto& value) { return parse_number(value).has_value(); });
        const bool categorical = distinct.size() < values.size() && distinct.size() * 3 <= values.size() * 2;
        if (!values.empty() && (numeric || categorical) && !distinct.contains(folded(first[column]))) {
            return true;
        }
    }
    return false;
}

/// "1 some text", or fastText's "__label__good some text".
bool is_labelled_lines(std::string_view text) {
    const auto sample = sample_of(text, {.delimiter = ' '});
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
            const auto sample = sample_of(text, dialect);
            if (options.header != false && find_named_header(sample, options)) {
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
    const auto width = usual_width(sample_of(text, dialect)).first;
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
bool is_padded(std::span<const Record> records) {
    const auto spaced = [](const Record& record) {
        return record.size() > 1 &&
               std::all_of(record.begin() + 1, record.end(), [](const auto& cell) { return cell.starts_with(' '); });
    };
    return !records.empty() && spaced(records.front()) &&
           std::ranges::count_if(records, spaced) * 2 >= std::ssize(records);
}

std::optional<std::size_t> find_header(const Sample& sample, const ReadOptions& options) {
    if (options.header == false) {
        return std::nullopt;
    }
    if (const auto named = find_named_header(sample, options)) {
        return named;
    }
    const auto width = usual_width(sample).first;
    for (std::size_t index = 0; index < std::min(sample.size(), max_title_records); ++index) {
        if (sample[index].size() == width && filled_cells(sample[index]) >= std::min<std::size_t>(width, 2)) {
            const bool header = options.header == true || starts_with_header(std::span(sample).subspan(index));
            return header ? std::optional(index) : std::nullopt;
        }
    }
    return std::nullopt;
}

} // namespace

Layout detect_layout(std::string_view text, const ReadOptions& options) {
    Layout layout{.dialect = choose_delimiter(text, options)};
    const char delimiter = layout.dialect.delimiter;
    if (delimiter != ' ') {
        const bool csv = delimiter == ',' || delimiter == ';';
        layout.dialect.quoted = options.quoted ? *options.quoted : csv || uses_quotes(text, delimiter, layout.notes);
    }

    const auto sample = sample_of(text, layout.dialect);
    layout.width = usual_width(sample).first;
    if (const auto header = find_header(sample, options)) {
        layout.title_records = *header;
        layout.header = sample[*header];
        layout.width = layout.header.size();
        if (!options.header && std::ranges::none_of(layout.header, is_known_name)) {
            layout.notes.emplace_back("The first row was taken as the header; pass --header no if it is data.");
        }
    }
    layout.dialect.padded = delimiter != ' ' && is_padded(std::span(sample).subspan(layout.title_records));
    return layout;
}

} // namespace eigenscope::data
