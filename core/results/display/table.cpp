#include "core/results/display/table.hpp"

#include "core/base/strings.hpp"
#include "core/results/wording/escaping.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>
#include <span>

namespace eigenscope::results {
namespace {

std::string unrounded(double number) {
    return std::isnan(number) ? "" : fmt::format("{}", number);
}

/// The value as it is shown, with no sign on one that rounds to zero.
std::string rounded_text(const Cell& cell) {
    const auto text = fmt::format("{:.{}f}", cell.value, cell.decimals);
    return text.starts_with('-') && text.find_first_not_of("-0.") == std::string::npos ? text.substr(1) : text;
}

std::string latex_cell(const Cell& cell) {
    if (!cell.words.empty() || std::isnan(cell.value)) {
        return latex_text(cell.text());
    }
    auto text = rounded_text(cell);
    text = cell.best ? R"(\mathbf{)" + text + '}' : text;
    if (!std::isnan(cell.deviation)) {
        text += fmt::format(R"(_{{\pm {:.{}f}}})", cell.deviation, cell.decimals);
    }
    return '$' + text + '$' + (cell.count > 0 ? fmt::format(R"(\,{{\scriptsize({})}})", cell.count) : "");
}

template <typename Item, typename Write>
std::string joined(const std::vector<Item>& items, std::string_view separator, const Write& write) {
    std::vector<std::string> parts;
    std::ranges::transform(items, std::back_inserter(parts), write);
    return join(parts, separator);
}

/// The number of runs that all the means share, or 0 if they differ.
int shared_count(const Table& table) {
    std::set<int> counts;
    for (const auto& row : table.rows) {
        std::ranges::transform(row, std::inserter(counts, counts.end()), &Cell::count);
    }
    counts.erase(0);
    return counts.size() == 1 ? *counts.begin() : 0;
}

Table narrowed(Table table) {
    const auto shared = std::ssize(table.shared_labels());
    const int count = shared_count(table);
    table.title = table.heading();
    table.columns.erase(table.columns.begin(), table.columns.begin() + shared);
    table.label_columns -= shared;
    for (auto& row : table.rows) {
        row.erase(row.begin(), row.begin() + shared);
        for (auto& cell : row) {
            cell.count = count > 0 ? 0 : cell.count;
        }
    }
    if (count > 0) {
        const Escapes no_brackets = {{", with the number of runs in brackets", ""}};
        table.caption =
            fmt::format("{} Each mean is over {}.", escaped(table.caption, no_brackets), counted(count, "run"));
    }
    return table;
}

/// Estimates from the number of characters whether the table fits an ACL column at 9 pt. LaTeX shrinks a table that
/// turns out a little wider.
bool fits_a_column(const Table& table) {
    constexpr double column_points = 219;
    constexpr double character_points = 4.4;
    constexpr double gap_points = 8;
    double points = 0;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        std::size_t widest = table.columns[column].size();
        for (const auto& row : table.rows) {
            // LaTeX sets the deviation as a subscript without the two spaces, and "±" is one character in two bytes.
            widest = std::max(widest, row[column].text().size() - (std::isnan(row[column].deviation) ? 0 : 3));
        }
        points += gap_points + character_points * static_cast<double>(widest);
    }
    return table.width.empty() ? points <= column_points : table.width == "column";
}

std::string latex_float(const Table& table, std::span<const std::vector<Cell>> rows, const std::string& caption) {
    const auto alignment =
        std::string(table.label_columns, 'l') + std::string(table.columns.size() - table.label_columns, 'r');
    std::string body;
    for (const auto& row : rows) {
        body += joined(row, " & ", latex_cell) + " \\\\\n";
    }
    return fmt::format(R"(\begin{{{4}}}
\centering\small\setlength{{\tabcolsep}}{{4pt}}
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tabular}}{{{0}}}
\toprule
{1} \\
\midrule
{2}\bottomrule
\end{{tabular}}}}
{3}
\end{{{4}}}
)",
                       alignment, joined(table.columns, " & ", [](const auto& name) { return latex_text(name); }), body,
                       caption, fits_a_column(table) ? "table" : "table*");
}

} // namespace

std::string Cell::text() const {
    if (!words.empty()) {
        return words;
    }
    if (std::isnan(value)) {
        return "–";
    }
    return fmt::format("{}{}{}", rounded_text(*this),
                       std::isnan(deviation) ? "" : fmt::format(" ± {:.{}f}", deviation, decimals),
                       count > 0 ? fmt::format(" ({})", count) : "");
}

std::vector<std::string> Table::shared_labels() const {
    std::vector<std::string> labels;
    for (std::size_t column = 0; column + 1 < label_columns && !rows.empty(); ++column) {
        if (std::ranges::any_of(rows, [&](const auto& row) { return row[column].words != rows[0][column].words; })) {
            break;
        }
        labels.push_back(rows[0][column].words);
    }
    return labels;
}

std::string Table::heading() const {
    const auto labels = shared_labels();
    return labels.empty() ? title : title + ": " + join(labels);
}

std::string to_csv(const Table& table) {
    std::vector<std::vector<std::string>> lines(table.rows.size() + 1);
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        const bool has_means = std::ranges::any_of(table.rows, [&](const auto& row) { return row[column].count > 0; });
        const auto& name = table.columns[column];
        lines[0].push_back(csv_field(name));
        if (has_means) {
            lines[0].insert(lines[0].end(), {csv_field(name + " SD"), csv_field(name + " n")});
        }
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            const auto& cell = table.rows[row][column];
            auto& line = lines[row + 1];
            line.push_back(cell.words.empty() ? unrounded(cell.value) : csv_field(cell.words));
            if (has_means) {
                line.insert(line.end(), {unrounded(cell.deviation), cell.count > 0 ? std::to_string(cell.count) : ""});
            }
        }
    }
    return joined(lines, "\n", [](const auto& line) { return join(line, ","); }) + '\n';
}

std::string to_markdown(const Table& table) {
    auto text = fmt::format("**{}.** {}\n\n| {} |\n|", markdown_text(table.title), markdown_text(table.caption),
                            joined(table.columns, " | ", markdown_text));
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        text += column < table.label_columns ? ":--|" : "--:|";
    }
    const auto cell_text = [](const Cell& cell) {
        return cell.best ? "**" + markdown_text(cell.text()) + "**" : markdown_text(cell.text());
    };
    for (const auto& row : table.rows) {
        text += "\n| " + joined(row, " | ", cell_text) + " |";
    }
    return text + '\n';
}

std::string to_html(const Table& full) {
    const Table table = narrowed(full);
    std::vector<std::string_view> sides;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        const bool words = std::ranges::any_of(table.rows, [&](const auto& row) { return !row[column].words.empty(); });
        sides.emplace_back(words ? "" : R"( class="number")");
    }
    std::string text = fmt::format(
        "<figure class=\"table\"><figcaption><b>{}.</b> {}</figcaption>\n<div class=\"scroll\"><table><thead><tr>",
        html_text(table.title), html_text(table.caption));
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        text += fmt::format("<th{}>{}</th>", sides[column], html_text(table.columns[column]));
    }
    text += "</tr></thead><tbody>\n";
    for (const auto& row : table.rows) {
        text += "<tr>";
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string shown = html_text(row[column].text());
            text += fmt::format("<td{}>{}</td>", sides[column], row[column].best ? "<b>" + shown + "</b>" : shown);
        }
        text += "</tr>\n";
    }
    return text + "</tbody></table></div></figure>\n";
}

std::string latex_warning(const Table& table) {
    std::set<std::string> lacking;
    latex_text(table.title + table.caption + join(table.columns), &lacking);
    for (const Cell& cell : table.rows | std::views::join) {
        latex_text(cell.words, &lacking);
    }
    return lacking.empty() ? ""
                           : fmt::format("pdflatex has no glyph for {}, and prints the code point instead; use XeLaTeX "
                                         "or LuaLaTeX with a font that has the glyph",
                                         fmt::join(lacking, " "));
}

std::string to_latex(const Table& full) {
    const Table table = narrowed(full);
    // A float cannot break over pages.
    constexpr std::size_t rows_a_page = 48;
    std::string text = "% Needs \\usepackage{booktabs,graphicx}. It shrinks only if it is wider than the text.\n";
    for (std::size_t first = 0; first == 0 || first < table.rows.size(); first += rows_a_page) {
        const auto rows = std::span(table.rows).subspan(first, std::min(rows_a_page, table.rows.size() - first));
        text += latex_float(table, rows,
                            first == 0 ? fmt::format("\\caption{{{}. {}}}\n\\label{{tab:{}}}", latex_text(table.title),
                                                     latex_text(table.caption), table.name)
                                       : fmt::format("\\caption{{{}, continued.}}", latex_text(table.title)));
    }
    return text;
}

} // namespace eigenscope::results
