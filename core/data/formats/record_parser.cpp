#include "core/data/formats/record_parser.hpp"

#include "core/base/strings.hpp"
#include "core/data/limits.hpp"

#include <algorithm>

namespace eigenscope::data {

namespace {

std::string_view without_carriage_returns(std::string_view line) {
    return line.substr(0, line.find_last_not_of('\r') + 1);
}

} // namespace

bool is_blank(const Row& row) {
    return row.problem.empty() && std::ranges::all_of(row.cells, [](auto cell) { return trimmed(cell).empty(); });
}

bool RecordParser::next(Row& row) {
    while (next_or_blank(row)) {
        if (!is_blank(row)) {
            return true;
        }
    }
    return false;
}

bool RecordParser::next_or_blank(Row& row) {
    if (!rest_.empty()) {
        row.position = line_;
        row.cells.clear();
        row.problem.clear();
        const auto line = rest_.substr(0, rest_.find('\n'));
        auto size = std::min(line.size() + 1, rest_.size());
        ++line_;
        if (line.size() > max_row_bytes) {
            row.problem = fmt::format("is longer than the limit of {}", bytes_text(max_row_bytes));
        } else if (!dialect_.quoted || line.find('"') == std::string_view::npos) {
            read_plain_line(without_carriage_returns(line), row);
        } else if (const auto record_size = read_quoted_record(row); row.problem.empty()) {
            line_ += std::ranges::count(rest_.substr(size, record_size - size), '\n');
            size = record_size;
        }
        rest_.remove_prefix(size);
        return true;
    }
    return false;
}

void RecordParser::read_plain_line(std::string_view line, Row& row) const {
    for (auto end = line.find(dialect_.delimiter); end != std::string_view::npos; end = line.find(dialect_.delimiter)) {
        row.cells.push_back(line.substr(0, end));
        line.remove_prefix(end + 1);
        line.remove_prefix(dialect_.padded && line.starts_with(' ') ? 1 : 0);
        if (dialect_.delimiter == ' ' && !dialect_.quoted) {
            break;
        }
    }
    row.cells.push_back(line);
}

std::size_t RecordParser::read_quoted_record(Row& row) {
    unescaped_.clear();
    const auto ends_cell = [&](std::size_t index) {
        return index == rest_.size() || rest_[index] == dialect_.delimiter || rest_[index] == '\n';
    };
    const auto skipping = [&](std::size_t index, std::string_view bytes) {
        return std::min(rest_.find_first_not_of(bytes, index), rest_.size());
    };
    for (std::size_t position = 0; position <= max_row_bytes; ++position) {
        // Spaces around a quoted cell are not part of the cell.
        if (const auto start = skipping(position, " "); rest_.substr(start).starts_with('"')) {
            position = start;
            if (!read_enclosed_cell(position, row)) {
                row.problem = "opens a quote that is not closed; close it, or " + unquoting_ + " if quotes are text";
                return 0;
            }
            position = skipping(position, dialect_.delimiter == ' ' ? "\r" : " \r");
            if (!ends_cell(position)) {
                row.problem = "has text after a closing quote; write a quote inside quotes twice, or " + unquoting_ +
                              " if quotes are text";
                return 0;
            }
        } else {
            const auto first = position + (dialect_.padded && !row.cells.empty() && start > position ? 1 : 0);
            while (!ends_cell(position)) {
                ++position;
            }
            const auto cell = rest_.substr(first, position - first);
            quote_use_.bare += cell.find('"') != std::string_view::npos ? 1 : 0;
            const bool last = position == rest_.size() || rest_[position] == '\n';
            row.cells.push_back(last ? without_carriage_returns(cell) : cell);
        }
        if (position <= max_row_bytes && (position == rest_.size() || rest_[position] == '\n')) {
            return std::min(position + 1, rest_.size());
        }
    }
    row.problem = fmt::format("is longer than the limit of {}", bytes_text(max_row_bytes));
    return 0;
}

bool RecordParser::read_enclosed_cell(std::size_t& position, Row& row) {
    const auto start = position + 1;
    auto end = rest_.find('"', start);
    std::string* unescaped = nullptr;
    for (auto copied = start; end != std::string_view::npos; end = rest_.find('"', copied)) {
        const bool escaped = dialect_.backslashes && end > copied && rest_[end - 1] == '\\';
        const bool doubled = !dialect_.backslashes && rest_.substr(end + 1).starts_with('"');
        if ((escaped || doubled) && unescaped == nullptr) {
            unescaped = &unescaped_.emplace_back();
        }
        if (unescaped != nullptr) {
            unescaped->append(rest_.substr(copied, end - copied - (escaped ? 1 : 0)));
            unescaped->append(escaped || doubled ? "\"" : "");
        }
        if (!escaped && !doubled) {
            const auto cell = unescaped != nullptr ? std::string_view(*unescaped) : rest_.substr(start, end - start);
            row.cells.push_back(cell);
            ++quote_use_.enclosed_cells;
            // Excel encloses a cell with a comma even in a TSV.
            quote_use_.needed += cell.find_first_of("\"\t\n\r,;") != std::string_view::npos ? 1 : 0;
            position = end + 1;
            return true;
        }
        copied = end + (doubled ? 2 : 1);
    }
    return false;
}

} // namespace eigenscope::data
