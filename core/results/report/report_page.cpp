#include "core/results/report/report_page.hpp"

#include "core/base/strings.hpp"
#include "core/results/report/interactive_map.hpp"
#include "core/results/report/methods_paragraph.hpp"
#include "core/results/report/study_setup.hpp"
#include "core/results/wording/escaping.hpp"

#include <algorithm>

namespace eigenscope::results {

void ReportPage::add_study(const Source& source, const std::vector<Finding>& findings) {
    Part& part = parts_.emplace_back(Part{.study = source.selection.study});
    for (const Finding& found : findings) {
        if (found.recommendation) {
            continue;
        }
        part.findings += fmt::format("<li class=\"{}\">{}{}</li>\n", found.kind(),
                                     found.kind() == "warning" ? "<b>Warning.</b> " : "", html_text(found.text));
    }
    part.findings = part.findings.empty() ? fmt::format("<p>{}</p>", no_findings) : "<ol>\n" + part.findings + "</ol>";
    const RunTable run_table(source);
    if (!run_table.conditions().empty()) {
        part.setup =
            fmt::format("<h3>For a methods section</h3>\n<p>{}</p>\n", html_text(methods_paragraph(run_table)));
        for (const Table& table : setup_tables(run_table)) {
            part.setup += to_html(table);
        }
    }
}

void ReportPage::add_summaries(const std::vector<Summary>& summaries,
                               const std::function<std::string(const Panel&)>& svg_of) {
    std::string& html = parts_.back().advice;
    if (const std::string overview = advice_overview(summaries); !overview.empty()) {
        html += fmt::format("<p>{}</p>\n", html_text(overview));
    }
    for (const auto& [condition, advice, figure, methods] : summaries) {
        html += fmt::format("<p class=\"advice\">{}</p>\n<p>{}</p>\n<div class=\"summary\">{}{}</div>\n",
                            html_text(advice.recommendation->sentence), html_text(advice.recommendation->grounds),
                            figure.panel.series.empty() ? "" : figure_html(figure.caption, svg_of(figure.panel), false),
                            to_html(methods));
    }
}

void ReportPage::add_map(const std::string& condition, const std::string& element) {
    parts_.back().maps +=
        element.empty() || condition.empty() ? element : fmt::format("<h3>{}</h3>\n{}", html_text(condition), element);
}

void ReportPage::add_table(const Table& table) {
    parts_.back().tables += to_html(table);
}

void ReportPage::add_figure(const std::string& study, const std::string& caption, std::string svg, bool wide) {
    std::ranges::find(parts_, study, &Part::study)->figures += figure_html(caption, std::move(svg), wide);
}

std::string ReportPage::figure_html(const std::string& caption, std::string svg, bool wide) {
    // All the figures' ids share the page. Users' text has its quotes escaped, so it cannot match.
    const std::string id = fmt::format(" id=\"figure{}-", ++figures_);
    const std::string reference = fmt::format("=\"url(#figure{}-", figures_);
    svg = escaped(svg.substr(svg.find("<svg") + 4), {{" id=\"", id}, {"=\"url(#", reference}});
    return fmt::format(
        "<figure><div class=\"scroll\"><svg role=\"img\"{}{}</div><figcaption>{}</figcaption></figure>\n",
        wide ? " class=\"wide\"" : "", svg, html_text(caption));
}

std::string ReportPage::html() const {
    std::vector<std::string> names;
    std::string body;
    for (const Part& part : parts_) {
        std::string links;
        std::string sections;
        for (const auto& [title, content] : {std::pair("Advice", &part.advice),
                                             {"Findings", &part.findings},
                                             {"Maps", &part.maps},
                                             {"Figures", &part.figures},
                                             {"Tables", &part.tables},
                                             {"Setup", &part.setup}}) {
            if (!content->empty()) {
                links += fmt::format("<a href=\"#{0}-{1}\">{0}</a>", title, names.size());
                sections += fmt::format("<h2 id=\"{0}-{1}\">{0}</h2>\n{2}\n", title, names.size(), *content);
            }
        }
        body +=
            fmt::format("<h1>{}</h1>\n<nav>{}</nav>\n{}", names.emplace_back(html_text(part.study)), links, sections);
    }
    body += fmt::format("<footer>Made with Eigenscope {}.</footer>\n", EIGENSCOPE_VERSION);
    return web_page(join(names), body,
                    std::ranges::any_of(parts_, [](const Part& part) { return !part.maps.empty(); }));
}

} // namespace eigenscope::results
