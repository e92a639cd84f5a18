#include "widgets/pages/example_details.hpp"

#include "core/results/figures/draw.hpp"
#include "widgets/plot/look.hpp"

#include <fmt/format.h>

namespace eigenscope::widgets {
namespace {

QString neighbour_line(const store::Row& row) {
    return (row.label.empty() ? "" : "<span style='color:#858C96'>" + qt(row.label).toHtmlEscaped() + " ·</span> ") +
           (row.text.empty() ? "row " + QString::number(row.row)
                             : qt(results::example_text(row)).left(300).toHtmlEscaped());
}

QString neighbours_html(const results::Source& source, const results::PanelSpec& map, std::int64_t example) {
    const results::VectorAddress after = map.address(source);
    const auto rows = source.cache->rows(source.member(map.run).rows(after.split));
    const results::VectorAddress before = results::reference_of(after, source.record(map.run)).value_or(after);
    const auto label = [&](const results::VectorAddress& address) {
        return results::run_label(*source.contents, source.selection, address.run);
    };
    const bool trained = source.record(map.run).total_steps > 0;
    std::vector<std::pair<std::string, std::vector<std::int64_t>>> lists{
        {trained ? "Nearest at step 0" : "Nearest in " + label(before),
         results::nearest_examples(source, before, example)}};
    if (after.step > 0 || after.run != before.run) {
        lists.emplace_back(label(after) + (trained ? fmt::format(", step {}", after.step) : ""),
                           results::nearest_examples(source, after, example));
    }
    QString html = "<p>" + neighbour_line(rows->at(example)) + "</p><table width='100%' cellpadding='2'><tr>";
    for (const auto& [title, nearest] : lists) {
        html += "<td width='50%'><b>" + qt(title + ", " + results::vectors_name(after)).toHtmlEscaped() + "</b>";
        for (const std::int64_t other : nearest) {
            const bool kept = lists.size() > 1 && std::ranges::count(lists[0].second, other) > 0 &&
                              std::ranges::count(lists[1].second, other) > 0;
            html += "<p style='margin:3px 0'>" + QString(kept ? "✓ " : "") + neighbour_line(rows->at(other)) + "</p>";
        }
        html += "</td>";
    }
    return html + "</tr></table><p>Neighbours are by cosine." +
           (lists.size() > 1 ? " ✓ marks a neighbour in both lists.</p>" : "</p>");
}

QString results_html(const results::Source& source, const results::PanelSpec& map, std::int64_t example) {
    const results::VectorAddress after = map.address(source);
    const results::VectorAddress before{after.run, 0, after.split};
    const auto rows = source.cache->rows(source.member(map.run).rows(after.split));
    QString html =
        "<p>" + qt(rows->at(example).text).left(600).toHtmlEscaped() + "</p><table width='100%' cellpadding='2'><tr>";
    for (const results::VectorAddress& address : after.step > 0 ? std::vector{before, after} : std::vector{before}) {
        const std::string title =
            address.step == 0 ? "Pre-trained" : results::run_label(*source.contents, source.selection, address.run);
        const auto found = results::found_documents(source, address, example);
        html += "<td width='50%'><b>" + qt(title).toHtmlEscaped() + "</b>";
        html += found.empty() ? "<p>The corpus is searched at the first and the last step.</p>" : "";
        for (int rank = 1; const auto& [text, is_relevant] : found) {
            const QString line =
                QString("%1. ").arg(rank++) + qt(text).left(110).toHtmlEscaped() + (text.size() > 110 ? "…" : "");
            html += "<p style='margin:3px 0'>" + (is_relevant ? "<b>✓ " + line + "</b>" : line) + "</p>";
        }
        html += "</td>";
    }
    return html + "</tr></table><p>✓ marks a relevant document.</p>";
}

} // namespace

QString example_html(const results::Source& source, const results::PanelSpec& map, std::int64_t example) {
    return (source.member(map.run).kind().has(spec::Capability::documents) ? results_html
                                                                           : neighbours_html)(source, map, example);
}

} // namespace eigenscope::widgets
