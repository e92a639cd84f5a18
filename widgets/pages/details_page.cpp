#include "widgets/pages/details_page.hpp"

#include "core/results/runs/run_details.hpp"
#include "widgets/plot/look.hpp"
#include "widgets/plot/theme.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QCheckBox>
#include <QClipboard>
#include <QScrollBar>
#include <QTextBrowser>

namespace eigenscope::widgets {
namespace {

constexpr std::size_t most_compared_runs = 5;

QString html_cell(const std::string& text, const QString& style) {
    return "<td style='" + style + "'>" + qt(text).toHtmlEscaped().replace('\n', "<br>") + "</td>";
}

} // namespace

DetailsPage::DetailsPage(ViewState& state)
    : state_(state), only_differences_(new QCheckBox("Only differences")), text_(new QTextBrowser) {
    setObjectName("details");
    only_differences_->setObjectName("only_differences");
    text_->setObjectName("run_details");
    text_->document()->setDocumentMargin(12);
    auto* header = new QHBoxLayout;
    header->addWidget(hint_, 1);
    header->addWidget(only_differences_);
    header->addWidget(make_text_tool("copy_details", "copy", "Copy", [this] { export_page(); }));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 6, 0, 0);
    layout->addLayout(header);
    layout->addWidget(text_, 1);
    connect(only_differences_, &QCheckBox::toggled, this, [this] { refresh(); });
    connect(&state, &ViewState::changed, this, [this] { refresh(); });
    connect(&state, &ViewState::chosen_runs_changed, this, [this] { refresh(); });
}

void DetailsPage::export_page() {
    QApplication::clipboard()->setText(text_->toPlainText());
    Q_EMIT state_.noted("Copied the details");
}

void DetailsPage::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        refresh();
    }
}

QString DetailsPage::html_of(const std::vector<std::string>& ids) const {
    std::vector<results::Member> runs;
    QString html = "<table cellspacing='0' cellpadding='2'><tr><td></td>";
    for (const std::string& id : ids) {
        runs.push_back(state_.source().member(id));
        html += html_cell(results::run_label(state_.contents(), state_.source().selection, id),
                          "font-size:large; font-weight:600; padding-right:24px");
    }
    html += "</tr>";
    const QString muted = "color:" + palette().color(QPalette::PlaceholderText).name();
    std::string section;
    for (const results::Detail& detail : results::run_details(runs)) {
        if (ids.size() > 1 && only_differences_->isChecked() && !detail.differs()) {
            continue;
        }
        if (std::exchange(section, detail.section) != detail.section) {
            html += "<tr>" + html_cell(section, "font-weight:600; padding-top:12px") + "</tr>";
        }
        QString style = "padding-right:24px;";
        if (detail.name == "error" || detail.name == "damage") {
            style += "color:" + error_colour().name();
        } else if (detail.differs()) {
            style += "font-weight:600; color:" + palette().color(QPalette::Link).name();
        }
        html += "<tr>" + html_cell(detail.name, "white-space:pre; padding-right:24px;" + muted);
        for (const std::string& value : detail.values) {
            html += html_cell(value, style);
        }
        html += "</tr>";
    }
    return html + "</table>";
}

void DetailsPage::refresh() {
    if (!isVisible()) {
        return;
    }
    std::vector<std::string> ids = state_.chosen_runs();
    if (ids.empty() && state_.first_run() != nullptr) {
        ids = {state_.first_run()->id};
    }
    hint_->setText(ids.size() > most_compared_runs
                       ? qt(fmt::format("The first {} of {} chosen runs", most_compared_runs, ids.size()))
                       : "Click a run in the list. Ctrl-click others to compare their settings.");
    ids.resize(std::min(ids.size(), most_compared_runs));
    only_differences_->setVisible(ids.size() > 1);
    if (const QString html = html_of(ids); std::exchange(html_, html) != html) {
        const int scrolled = text_->verticalScrollBar()->value();
        text_->setHtml(html);
        text_->verticalScrollBar()->setValue(scrolled);
    }
}

PageMaker declare_details_page() {
    return {"details", "Details", make_page<DetailsPage>};
}

} // namespace eigenscope::widgets
