#include "widgets/pages/findings_page.hpp"

#include "core/base/strings.hpp"
#include "core/results/wording/escaping.hpp"
#include "widgets/pages/study_actions.hpp"
#include "widgets/plot/controls.hpp"
#include "widgets/plot/theme.hpp"

#include <QEvent>
#include <QScrollBar>
#include <QTextBrowser>
#include <QToolButton>
#include <QVBoxLayout>

namespace eigenscope::widgets {

FindingsPage::FindingsPage(ViewState& state)
    : state_(state), text_(new QTextBrowser), reading_([this](const QString& error) { text_->setPlainText(error); }),
      acting_([&state](const QString& error) { Q_EMIT state.failed(error); }) {
    setObjectName("findings");
    text_->setObjectName("findings_text");
    text_->setOpenLinks(false);
    text_->document()->setDocumentMargin(10);
    text_->setPlainText("Reading the results…");

    auto* header = new QHBoxLayout;
    header->addWidget(make_label("What the study shows, the most important first", "heading"), 1);
    header->addWidget(make_text_tool("export_findings", "export", "Export the report…", [this] { export_page(); }));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 8, 0, 6);
    layout->addLayout(header);
    layout->addWidget(text_, 1);

    connect(text_, &QTextBrowser::anchorClicked, this, &FindingsPage::follow);
    connect(&state, &ViewState::changed, this, [this] { refresh(); });
    connect(&state, &ViewState::launch_activity_changed, this, [this](const QString& line) {
        if (std::exchange(launching_, !line.isEmpty()) != launching_) {
            write_findings();
        }
    });
}

void FindingsPage::export_page() {
    export_report(state_, acting_, this);
}

void FindingsPage::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        write_findings();
    }
    Page::changeEvent(event);
}

void FindingsPage::refresh() {
    if (!isVisible() || reading_.busy() || state_.study() == nullptr) {
        return;
    }
    if (const std::uint64_t stamp = state_.results_stamp(); std::exchange(asked_stamp_, stamp) != stamp) {
        reading_.start(
            [source = state_.source()](const Progress& progress, const BackgroundWork::Post&) {
                return results::findings_of(source, results::Differences::main, progress);
            },
            [this](std::vector<results::Finding> findings) {
                findings_ = std::move(findings);
                write_findings();
                refresh();
            });
    }
}

void FindingsPage::write_findings() {
    // More findings would stall the window, and nobody reads that far.
    constexpr std::size_t most_shown = 300;
    if (!findings_) {
        return;
    }
    const bool can_launch = !launching_ && state_.study() != nullptr && !state_.study()->source.empty();
    const std::string link = palette().color(QPalette::Link).name().toStdString();
    std::string rows;
    for (std::size_t index = 0; index < std::min(findings_->size(), most_shown); ++index) {
        const results::Finding& found = (*findings_)[index];
        const bool unclear = found.difference && found.difference->verdict == "unclear";
        const bool warns = found.kind() == "warning" || found.rank == results::Finding::Rank::harm;
        const QColor colour =
            warns ? warning_colour() : palette().color(unclear ? QPalette::PlaceholderText : QPalette::Text);
        std::string word = found.difference ? found.difference->verdict : found.kind();
        word[0] = static_cast<char>(word[0] - 'a' + 'A');
        const std::string seeds = found.more_seeds > 0 && can_launch
                                      ? fmt::format(R"(<br><a style="color: {}" href="seeds:{}">Add {}</a>)", link,
                                                    index, counted(found.more_seeds, "seed"))
                                      : "";
        rows += fmt::format(
            R"(<tr><td style="white-space: nowrap; color: {0}"><b>{1}</b></td><td width="100%">{2}</td><td style="white-space: nowrap"><a style="color: {3}" href="show:{4}">Show in {5}</a>{6}</td></tr>)",
            colour.name().toStdString(), word, results::html_text(found.text), link, index,
            find_page(found.view.page).title, seeds);
    }
    const std::string rest = findings_->size() > most_shown
                                 ? fmt::format("<p>The report has {} more.</p>", findings_->size() - most_shown)
                                 : "";
    const std::string_view nothing =
        state_.source().selection.study == results::no_study
            ? "These runs were replaced when their study was edited, so they have no findings."
            : results::no_findings;
    const int scrolled = text_->verticalScrollBar()->value();
    text_->setHtml(qt(rows.empty() ? std::string(nothing) : R"(<table cellpadding="6">)" + rows + "</table>" + rest));
    text_->verticalScrollBar()->setValue(scrolled);
}

void FindingsPage::follow(const QUrl& link) {
    const results::Finding found = findings_->at(link.path().toULong());
    if (found.study != state_.source().selection.study) {
        return;
    }
    if (link.scheme() == "show") {
        state_.open(found.view);
        return;
    }
    launch_edited(state_, acting_, [count = found.more_seeds](study::StudyFile& study) {
        if (study.seeds.empty()) {
            study.seeds = {1};
        }
        for (std::size_t added = 0; added < count; ++added) {
            study.seeds.push_back(std::ranges::max(study.seeds) + 1);
        }
    });
}

PageMaker declare_findings_page() {
    return {"findings", "Findings", make_page<FindingsPage>};
}

} // namespace eigenscope::widgets
