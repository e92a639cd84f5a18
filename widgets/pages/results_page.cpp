#include "widgets/pages/results_page.hpp"

#include "core/base/random.hpp"
#include "core/base/strings.hpp"
#include "widgets/pages/export_dialog.hpp"
#include "widgets/pages/table_dialog.hpp"
#include "widgets/plot/legend_view.hpp"
#include "widgets/plot/panel_view.hpp"
#include "widgets/plot/theme.hpp"

#include <QBoxLayout>
#include <QListWidget>
#include <QStackedWidget>

namespace eigenscope::widgets {

ResultsPage::ResultsPage(ViewState& state, results::Topic topic)
    : state_(state), topic_(topic), list_(new QListWidget), sides_(new QStackedWidget), table_(new ResultTable(state)),
      legend_(new LegendView), plot_(new PanelView), work_([this](const QString& error) {
          set_results({});
          message_->setText(error);
      }),
      detailing_([&state](const QString& error) { Q_EMIT state.failed(error); }) {
    setObjectName("results");
    list_->setObjectName("result_list");
    list_->setWordWrap(true);
    list_->setFixedWidth(18 * fontInfo().pixelSize());
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->hide();
    message_->setAlignment(Qt::AlignCenter);
    message_->setWordWrap(true);
    table_->add_control(make_text_tool("arrange_table", "settings", "Arrange…", [this] { arrange_table(); }));
    sides_->addWidget(message_);
    sides_->addWidget(table_);
    sides_->addWidget(make_plot_side());
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(0, 8, 0, 0);
    layout->setSpacing(12);
    layout->addWidget(list_);
    layout->addWidget(sides_, 1);
    connect(list_, &QListWidget::currentRowChanged, this, [this] {
        wanted_ = list_->currentIndex().data(Qt::UserRole).toString();
        show_current();
    });
    connect(&state, &ViewState::changed, this, [this] { refresh(); });
}

QWidget* ResultsPage::make_plot_side() {
    auto* header = new QHBoxLayout;
    plot_title_->setWordWrap(true);
    header->addWidget(plot_title_, 1);
    header->addWidget(make_text_tool("export_plot", "export", "Export…", [this] { export_page(); }));
    auto* side = new QFrame;
    side->setProperty("role", "card");
    auto* layout = new QVBoxLayout(side);
    layout->addLayout(header);
    layout->addWidget(legend_);
    layout->addWidget(plot_, 1);
    return side;
}

void ResultsPage::refresh() {
    if (!isVisible() || work_.busy()) {
        return;
    }
    const store::StudyRecord* study = state_.study();
    if (study == nullptr) {
        set_results({});
        return;
    }
    if (const std::uint64_t stamp = state_.results_stamp(); std::exchange(asked_stamp_, stamp) != stamp) {
        detailing_.cancel();
        work_.start(
            [source = state_.source(), topic = topic_](const Progress& progress, const BackgroundWork::Post&) {
                return results::results_of(source, {topic, results::Speed::quick}, progress);
            },
            [this](results::Results results) {
                set_results(std::move(results));
                add_slow_results();
                refresh();
            });
    }
}

void ResultsPage::add_slow_results() {
    if (state_.study() != nullptr) {
        detailing_.start(
            [source = state_.source(), topic = topic_](const Progress& progress, const BackgroundWork::Post&) {
                return results::results_of(source, {topic, results::Speed::slow}, progress);
            },
            [this](results::Results detailed) {
                if (detailed.tables.empty() && detailed.figures.empty()) {
                    return;
                }
                results::Results all = results_;
                std::ranges::move(detailed.tables, std::back_inserter(all.tables));
                std::ranges::move(detailed.figures, std::back_inserter(all.figures));
                set_results(std::move(all));
            });
    }
}

void ResultsPage::turn_to(const results::View& view) {
    wanted_ = qt("table" + view.table);
    if (!results_.tables.empty()) {
        set_results(results_);
    }
}

void ResultsPage::arrange_table() {
    open_table_dialog(state_, results_.tables.at(current_index()), this, [this] { show_current(); });
}

void ResultsPage::fill_list() {
    constexpr std::array questions{"Which method is best?", "What did it learn?", "What did it lose?",
                                   "Where did it change?",  "What did it cost?",  "As in the papers"};
    const QSignalBlocker quiet(list_);
    list_->clear();
    struct Entry {
        QString kind;
        std::string name;
        std::string title;
        int index;
    };
    std::map<results::Question, std::vector<Entry>> by_question;
    const auto listed_under = [&](results::Question question) -> auto& {
        return by_question[topic_ == results::Topic::comparison ? question : results::Question()];
    };
    int index = 0;
    for (const results::Table& table : results_.tables) {
        listed_under(table.question).push_back({"table", table.name, table.title, index++});
    }
    for (const results::SummaryFigure& figure : results_.figures) {
        listed_under(figure.question).push_back({"chart", figure.name, figure.panel.note, index++});
    }
    for (const auto& [question, entries] : by_question) {
        if (topic_ == results::Topic::comparison) {
            auto* heading = new QListWidgetItem(questions.at(static_cast<std::size_t>(question)), list_);
            QFont bold = list_->font();
            bold.setBold(true);
            heading->setFont(bold);
            heading->setFlags(Qt::NoItemFlags);
            heading->setForeground(palette().color(QPalette::PlaceholderText));
        }
        for (const auto& [kind, name, title, position] : entries) {
            auto* item = new QListWidgetItem(icon(kind), unbroken(qt(title)), list_);
            item->setData(Qt::UserRole, kind + qt(name));
            item->setData(Qt::UserRole + 1, position);
            if (list_->currentItem() == nullptr || item->data(Qt::UserRole) == wanted_) {
                list_->setCurrentItem(item);
            }
        }
    }
}

int ResultsPage::current_index() const {
    const QVariant position = list_->currentIndex().data(Qt::UserRole + 1);
    return position.isValid() ? position.toInt() : -1;
}

void ResultsPage::set_results(results::Results results) {
    if (!results.problems.empty() && results.problems != results_.problems) {
        Q_EMIT state_.failed(qt("The results are incomplete, because of problems with these "
                                "files:\n" +
                                join(results.problems, "\n")));
    }
    results_ = std::move(results);
    fill_list();
    list_->setVisible(list_->count() > 0);
    message_->setText(topic_ == results::Topic::comparison
                          ? "Tables and plots that compare the methods appear here as runs finish."
                          : "These tables appear once a run has been scored on a challenge set.\n\nChoose Runs › Edit "
                            "study in the form, add a file under the task's “other sets to evaluate on”, and launch "
                            "again. Finished runs are scored from their weights, without training again.");
    show_current();
}

const results::SummaryFigure* ResultsPage::current_plot() const {
    const int index = current_index() - std::ssize(results_.tables);
    return index >= 0 && state_.study() != nullptr ? &results_.figures.at(index) : nullptr;
}

void ResultsPage::show_current() {
    if (const results::SummaryFigure* plot = current_plot()) {
        plot_title_->setText(qt(plot->panel.note));
        plot_->set_zoom({});
        plot_->set_panel(std::make_shared<Panel>(plot->panel));
        legend_->set_figure({{plot_->panel()}});
        sides_->setCurrentWidget(plot_->parentWidget());
    } else if (current_index() >= 0 && current_index() < std::ssize(results_.tables)) {
        const results::Table& table = results_.tables[current_index()];
        table_->set_table(results::arranged(table, table_spec_of(state_, table)));
        sides_->setCurrentWidget(table_);
    } else {
        sides_->setCurrentWidget(message_);
    }
}

void ResultsPage::export_page() {
    if (const results::SummaryFigure* plot = current_plot()) {
        open_export_dialog(state_, {plot->name, {state_.study()->name}, {{.kind = "summary", .quantity = plot->name}}},
                           this);
    } else if (sides_->currentWidget() == table_) {
        table_->export_table();
    }
}

PageMaker declare_results_page() {
    return {"results", "Results", make_page<ResultsPage>};
}

} // namespace eigenscope::widgets
