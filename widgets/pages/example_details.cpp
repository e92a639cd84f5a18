#include "widgets/pages/example_details.hpp"

#include "core/base/strings.hpp"
#include "core/results/examples/examples.hpp"
#include "widgets/plot/look.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::widgets {

namespace {

QString muted_html(const QString& html) {
    return "<span style='color:#858C96'>" + html + "</span>";
}

QString row_html(const store::Row& row, qsizetype longest) {

    return (row.label.empty() ? "" : muted_html(qt(row.label).toHtmlEscaped() + " · ")) +
           (row.text.empty() ? "row " + QString::number(row.row)
                             : shortened(results::example_text(row), longest).toHtmlEscaped());
}

QString rows_html(const QString& sign, const std::vector<std::int64_t>& examples, const std::vector<store::Row>& rows) {
    QString html;
    for (const std::int64_t example : examples) {
        html += "<tr><td><b>" + sign + "</b></td><td>" + row_html(rows.at(example), 110) + "</td></tr>";
    }
    return html;
}

QString results_html(const results::Source& source, const results::PanelSpec& map, std::int64_t example) {
    const results::VectorAddress after = map.address(source);
    const results::VectorAddress before{after.run, 0, after.split};
    const auto rows = source.cache->rows(source.member(map.run).rows(after.split));
    QString html = "<p>" + qt(rows->at(example).text).left(600).toHtmlEscaped() + "</p>";
    for (const results::VectorAddress& address : after.step > 0 ? std::vector{before, after} : std::vector{before}) {
        const std::string title =
            address.step == 0 ? "Pre-trained" : results::run_label(*source.contents, source.selection, address.run);
        const auto found = results::found_documents(source, address, example);
        html += "<p><b>" + qt(title).toHtmlEscaped() + "</b></p>";
        html += found.empty() ? "<p>The corpus is searched at the first and the last step.</p>" : "";
        for (int rank = 1; const auto& [text, is_relevant] : found) {
            const QString line = QString("%1. ").arg(rank++) + shortened(text, 110).toHtmlEscaped();
            html += "<p style='margin:3px 0'>" + (is_relevant ? "<b>✓ " + line + "</b>" : line) + "</p>";
        }
    }
    return html + "<p>✓ marks a relevant document.</p>";
}

} // namespace

QString neighbours_html(const std::string& text, const std::vector<Neighbourhood>& models,
                        const std::vector<store::Row>& rows) {
    QString html = "<p><i>" + qt(text).left(2000).toHtmlEscaped() + "</i></p>";
    if (models.empty()) {
        return html;
    }
    const auto divided = [](std::vector<std::int64_t> own, const std::vector<std::int64_t>& other) {
        const auto rest = std::ranges::stable_partition(
            own, [&](std::int64_t example) { return std::ranges::count(other, example) > 0; });
        return std::pair(std::vector(own.begin(), rest.begin()), std::vector(rest.begin(), rest.end()));
    };
    QString lists;
    for (const auto& [model, nearest] : models | std::views::drop(1)) {
        const auto [kept, gained] = divided(nearest, models.front().nearest);
        const auto lost = divided(models.front().nearest, nearest).second;
        const QString name = "<b>" + unbroken(qt(model).toHtmlEscaped()) + "</b>";
        const QString counts = qt(fmt::format(" kept {} of its {} nearest neighbours.", kept.size(), nearest.size()));
        html += "<p style='margin:2px 0'>" + name + counts + "</p>";
        lists += (models.size() > 2 ? "<p style='margin:8px 0 0 0'>" + name + "</p>" : "") + "<table cellpadding='2'>" +
                 rows_html("✓", kept, rows) + rows_html("+", gained, rows) + rows_html("−", lost, rows) + "</table>";
    }
    if (models.size() == 1) {
        return html + "<p>Its nearest neighbours by cosine:</p><table cellpadding='2'>" +
               rows_html({}, models.front().nearest, rows) + "</table>";
    }
    return html + "<p>" + muted_html("✓ kept, + gained, − lost, by cosine") + "</p>" + lists;
}

QString example_html(const results::Source& source, const results::PanelSpec& map, std::int64_t example) {
    if (source.member(map.run).kind().has(spec::Capability::documents)) {
        return results_html(source, map, example);
    }
    std::vector<Neighbourhood> models;
    for (const auto& [label, own] : results::maps_like(source, map)) {
        if (auto nearest = results::nearest_examples(source, own.address(source), example); !nearest.empty()) {
            models.push_back({label, std::move(nearest)});
        }
    }
    const auto rows = source.cache->rows(source.member(map.run).rows(map.split));
    const store::Row& row = rows->at(example);
    return neighbours_html(row.text.empty() ? fmt::format("Row {}", row.row) : results::example_text(row), models,
                           *rows);
}

QString selection_html(const results::Source& source, const results::PanelSpec& map,
                       const std::vector<std::int64_t>& examples) {
    constexpr std::size_t most_labels = 5;
    const results::SelectionSummary summary = results::summarise_selection(source, map, examples);
    QString html = "<p><b>" + qt(counted(examples.size(), "text")) + " selected</b></p>";
    const auto add_line = [&](const QString& name, const std::vector<std::string>& items) {
        html += items.empty()
                    ? ""
                    : "<p style='margin:3px 0'>" + muted_html(name + ": ") + qt(join(items)).toHtmlEscaped() + "</p>";
    };
    std::vector<std::string> labels;
    for (const auto& [label, count] : summary.labels) {
        if (labels.size() <= most_labels) {
            labels.push_back(labels.size() < most_labels
                                 ? fmt::format("{} ({})", label, count)
                                 : fmt::format("and {} more", summary.labels.size() - most_labels));
        }
    }
    add_line("Words", summary.words);
    add_line("Labels", labels);
    const bool has_scores =
        std::ranges::any_of(summary.models, [](const auto& model) { return !std::isnan(model.score); });
    const auto cell = [](const QString& words) {
        return "<td align='right' style='white-space:pre'>" + words + "</td>";
    };
    html += "<table width='100%' cellpadding='2' style='margin-top:4px'><tr><td></td>" +
            (has_scores ? cell(muted_html(qt(summary.metric->title))) : "") + cell(muted_html("Spread")) + "</tr>";
    for (const auto& [label, score, spread] : summary.models) {
        html += "<tr><td>" + unbroken(qt(label).toHtmlEscaped()) + "</td>" +
                (has_scores ? cell(std::isnan(score) ? "–" : qt(summary.metric->score_text(score))) : "") +
                cell(std::isfinite(spread) ? qt(fmt::format("{:.2f}", spread)) : "–") + "</tr>";
    }
    return html + "</table><p>" +
           muted_html("Spread is near 0 for a tight cluster, and near 1 for texts drawn at random.") + "</p>";
}

QString groups_html(const results::TextChanges& changes, const std::vector<store::Row>& rows) {
    QString html;
    for (int index = 0; const results::TextGroup& group : changes.groups) {
        const QString predicate = qt(group.predicate);
        const QString verb = predicate.section(' ', 0, 0);
        html += QString("<p style='margin:0 0 8px 0'><a href='%1'><b>").arg(index++) + verb.left(1).toUpper() +
                verb.mid(1) + "</b></a> " + predicate.section(' ', 1).toHtmlEscaped() + ".<br><i>" +
                muted_html(shortened(results::example_text(rows.at(group.example)), 70).toHtmlEscaped()) + "</i></p>";
    }
    return !html.isEmpty()
               ? html
               : muted_html(changes.lost.empty() ? "Groups of texts that merged, split or left their neighbours appear "
                                                   "here, once a tuned model is on the map."
                                                 : "No group of texts was merged, split or torn from its neighbours.");
}

} // namespace eigenscope::widgets
