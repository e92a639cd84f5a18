#include "widgets/pages/findings_page.hpp"

#include "core/base/strings.hpp"
#include "core/results/wording/escaping.hpp"
#include "widgets/pages/result_table.hpp"
#include "widgets/pages/study_actions.hpp"
#include "widgets/pages/trade_off_card.hpp"
#include "widgets/plot/theme.hpp"

#include <QEvent>
#include <QScrollBar>
#include <QSplitter>
#include <QTextBrowser>
#include <QToolButton>
#include <QVBoxLayout>

namespace eigenscope::widgets {
namespace {

/// The word that a finding is listed under.
std::string finding_word(const results::Finding& found) {
    if (found.retention) {
        return found.rank == results::Finding::Rank::loss ? "Lost"
               : found.retention->verdict == "higher"     ? "Gained"
                                                          : "Unclear";
    }
    std::string word = found.recommendation ? "advice"
                       : found.difference   ? found.difference->verdict
                       : found.group        ? found.group->change
                                            : found.kind();
    word[0] = static_cast<char>(word[0] - 'a' + 'A');
    return word;
}

std::string example_words(const results::Finding& found) {
    return found.group && !found.group->example.empty()
               ? fmt::format(" For example: <i>{}</i>",
                             results::html_text(shortened(found.group->example, 110).toStdString()))
               : "";
}

} // namespace

FindingsPage::FindingsPage(ViewState& state)
    : state_(state), more_seeds_(make_text_tool("advice_seeds", "add", {},
                                                [this] {
                                                    if (const results::Summary* summary = current_summary()) {
                                                        add_seeds(summary->advice.more_seeds);
                                                    }
                                                })),
      plot_(new TradeOffCard(state)), methods_(new ResultTable(state)), text_(new QTextBrowser),
      reading_([this](const QString& error) { advice_->setText(error); }),
      acting_([&state](const QString& error) { Q_EMIT state.failed(error); }) {
    setObjectName("findings");
    advice_->setObjectName("advice");
    grounds_->setObjectName("advice_grounds");
    for (QLabel* label : {advice_, grounds_}) {
        label->setWordWrap(true);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    }
    methods_->setObjectName("standings");
    methods_->make_compact(7);
    text_->setObjectName("findings_text");
    text_->setOpenLinks(false);
    for (QWidget* later : std::initializer_list<QWidget*>{more_seeds_, plot_, methods_}) {
        later->hide();
    }

    auto* header = new QHBoxLayout;
    header->addWidget(make_label("Findings, the most important first", "title"), 1);
    header->addWidget(make_text_tool("export_findings", "export", "Export the report…", [this] { export_page(); }));
    auto* beside = new QWidget;
    auto* column = new QVBoxLayout(beside);
    column->setContentsMargins({});
    column->setSpacing(4);
    column->addWidget(methods_);
    column->addLayout(header);
    column->addWidget(text_, 1);
    auto* halves = new QSplitter;
    halves->setChildrenCollapsible(false);
    halves->addWidget(plot_);
    halves->addWidget(beside);
    // Only the ratio of the sizes counts.
    halves->setSizes({4000, 6000});
    auto* reasons = new QHBoxLayout;
    reasons->addWidget(grounds_, 1);
    reasons->addWidget(more_seeds_, 0, Qt::AlignTop);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 10, 0, 6);
    layout->addWidget(advice_);
    layout->addLayout(reasons);
    layout->addSpacing(4);
    layout->addWidget(halves, 1);

    connect(text_, &QTextBrowser::anchorClicked, this, &FindingsPage::follow);
    connect(&state, &ViewState::changed, this, [this] { refresh(); });
    connect(&state, &ViewState::launch_activity_changed, this, [this](const QString& line) {
        if (std::exchange(launching_, !line.isEmpty()) != launching_) {
            show_summary();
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
    if (!isVisible() || state_.study() == nullptr) {
        return;
    }
    if (const auto& selection = state_.source().selection;
        selection.study != shown_.study || selection.condition != shown_.condition) {
        show_summary();
    }
    if (reading_.busy()) {
        return;
    }
    if (const std::uint64_t stamp = state_.results_stamp(); std::exchange(asked_stamp_, stamp) != stamp) {
        reading_.start(
            [this, source = state_.source()](const Progress& progress, const BackgroundWork::Post& post) {
                // The advice comes first, since the findings also read every layer's spectra.
                post([this, summaries = results::summaries_of(source, progress)] {
                    summaries_ = summaries;
                    show_summary();
                });
                return results::findings_of(source, results::Differences::main, progress);
            },
            [this](std::vector<results::Finding> findings) {
                findings_ = std::move(findings);
                show_summary();
                refresh();
            });
    }
}

const results::Summary* FindingsPage::current_summary() const {
    const results::RunSelection& selection = state_.source().selection;
    const auto found = std::ranges::find_if(summaries_, [&](const results::Summary& summary) {
        return summary.advice.study == selection.study &&
               (selection.condition.empty() || summary.condition == selection.condition);
    });
    return found == summaries_.end() ? nullptr : &*found;
}

bool FindingsPage::can_launch() const {
    return !launching_ && state_.study() != nullptr && !state_.study()->source.empty();
}

void FindingsPage::show_summary() {
    shown_ = state_.source().selection;
    const results::Summary* summary = current_summary();
    const bool has_plot = summary != nullptr && !summary->figure.panel.series.empty();
    plot_->setVisible(has_plot);
    methods_->setVisible(summary != nullptr);
    more_seeds_->setVisible(summary != nullptr && summary->advice.more_seeds > 0 && can_launch());
    if (summary == nullptr) {
        advice_->setText(findings_ ? "There is no advice until a run has finished with a score."
                                   : "Reading the results…");
        grounds_->clear();
    } else {
        advice_->setText(qt(summary->advice.recommendation->sentence));
        grounds_->setText(
            qt(summary->advice.recommendation->grounds + ' ' + results::advice_overview(summaries_)).trimmed());
        more_seeds_->setText(qt("Add " + counted(summary->advice.more_seeds, "seed")));
        methods_->set_table(summary->methods);
        plot_->set_figure(summary->figure);
    }
    write_findings();
}

void FindingsPage::write_findings() {
    // More findings would stall the window, and nobody reads that far.
    constexpr std::size_t most_shown = 300;
    if (!findings_) {
        return;
    }
    const results::Summary* summary = current_summary();
    const std::string link = palette().color(QPalette::Link).name().toStdString();
    std::string rows;
    for (std::size_t index = 0; index < std::min(findings_->size(), most_shown); ++index) {
        const results::Finding& found = (*findings_)[index];
        if (found.recommendation && summary != nullptr && found.view.selection.condition == summary->condition) {
            continue;
        }
        const std::string word = finding_word(found);
        const bool warns = found.kind() == "warning" || found.rank == results::Finding::Rank::harm ||
                           found.rank == results::Finding::Rank::loss;
        const QColor colour =
            warns ? warning_colour() : palette().color(word == "Unclear" ? QPalette::PlaceholderText : QPalette::Text);
        const auto anchor = [&](std::string_view action, const std::string& words) {
            return fmt::format(R"( <a style="color: {}; white-space: nowrap" href="{}:{}">{}</a>)", link, action, index,
                               words);
        };
        const std::string seeds = found.more_seeds > 0 && can_launch() && !found.recommendation
                                      ? " ·" + anchor("seeds", "Add " + counted(found.more_seeds, "seed"))
                                      : "";
        rows += fmt::format(
            R"(<tr><td style="white-space: nowrap; color: {}"><b>{}</b></td><td width="100%">{}{}{}</td></tr>)",
            colour.name().toStdString(), word,
            results::html_text(found.recommendation ? found.recommendation->sentence : found.text) +
                example_words(found),
            anchor("show", found.recommendation ? "Show its plot" : "Show in " + find_page(found.view.page).title),
            seeds);
    }
    const std::string rest = findings_->size() > most_shown
                                 ? fmt::format("<p>The report has {} more.</p>", findings_->size() - most_shown)
                                 : "";
    const std::string_view nothing =
        state_.source().selection.study == results::no_study
            ? "These runs were replaced when their study was edited, so they have no findings."
            : results::no_findings;
    const int scrolled = text_->verticalScrollBar()->value();
    text_->setHtml(
        unbroken(qt(rows.empty() ? std::string(nothing) : R"(<table cellpadding="4">)" + rows + "</table>" + rest)));
    text_->verticalScrollBar()->setValue(scrolled);
}

void FindingsPage::follow(const QUrl& link) {
    const results::Finding found = findings_->at(link.path().toULong());
    if (found.study != state_.source().selection.study) {
        return;
    }
    if (link.scheme() == "show") {
        state_.open(found.view);
    } else {
        add_seeds(found.more_seeds);
    }
}

void FindingsPage::add_seeds(std::size_t count) {
    launch_edited(state_, acting_, [count](study::StudyFile& study) {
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
