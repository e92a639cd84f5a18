#include "widgets/pages/examples_pane.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/results/figures/draw.hpp"
#include "widgets/pages/example_details.hpp"
#include "widgets/plot/look.hpp"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QSplitter>
#include <QTableView>
#include <QTextBrowser>

namespace eigenscope::widgets {

ExamplesPane::ExamplesPane(ViewState& state)
    : state_(state), model_(new ExampleModel(this)), table_(new QTableView), search_(new QLineEdit),
      filter_(new Chooser("filter_examples", example_filters({}), [this](const std::string&) { refresh(); })),
      neighbours_(new QTextBrowser), confusion_(new ConfusionPane(state)),
      listing_([this](const QString& error) { count_->setText(error.left(80)); }),
      finding_([this](const QString& error) { neighbours_->setPlainText(error); }),
      writing_([&state](const QString& error) { Q_EMIT state.failed(error); }) {
    setProperty("role", "card");
    set_up_table();
    neighbours_->setObjectName("neighbours");
    neighbours_->setFrameShape(QFrame::NoFrame);
    neighbours_->setMinimumHeight(12 * fontMetrics().height());
    neighbours_->hide();
    auto* halves = new QSplitter;
    halves->addWidget(table_);
    halves->addWidget(neighbours_);
    halves->addWidget(confusion_);
    confusion_->hide();
    halves->setSizes({1000, 800, 1050});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 4, 4, 4);
    layout->setSpacing(2);
    layout->addLayout(make_header());
    layout->addWidget(halves, 1);
    // The table counts every ticked run, even one without a pane, so it must follow changes to any of them.
    connect(&state, &ViewState::changed, this, [this] {
        if (isVisible() && state_.stamp_of({.kind = "spectrum"}) != listed_stamp_) {
            refresh();
        }
    });
    connect(&state, &ViewState::selection_changed, this, [this] {
        if (state_.selection().examples.empty()) {
            neighbours_->hide();
        }
        refresh();
    });
}

QLayout* ExamplesPane::make_header() {
    search_->setObjectName("search_examples");
    search_->setPlaceholderText("Search");
    search_->setClearButtonEnabled(true);
    search_->setMaximumWidth(220);
    connect(search_, &QLineEdit::textChanged, this, [this] { refresh(); });
    count_->setObjectName("example_count");
    clear_ = make_text_tool("clear_selection", "close", "Clear selection", [this] { state_.select({}); });
    clear_->hide();
    disagreements_ = make_text_tool("disagreements", "compare", "Disagreements", {});
    disagreements_->setToolTip("Select the examples that one method or run gets right and another wrong");
    disagreements_->setPopupMode(QToolButton::InstantPopup);
    auto* menu = new QMenu(disagreements_);
    disagreements_->setMenu(menu);
    connect(menu, &QMenu::aboutToShow, this, [this, menu] { fill_disagreements(*menu); });

    auto* header = new QHBoxLayout;
    header->addWidget(count_);
    header->addWidget(clear_);
    header->addStretch();
    filter_->setMaximumWidth(180);
    header->addWidget(filter_);
    header->addWidget(search_);
    header->addWidget(make_tool("select_listed", "lasso", "Select the listed examples on the maps", [this] {
        std::vector<bool> listed(model_->examples()->rows->size());
        for (const std::int64_t example : model_->listed()) {
            listed[example] = true;
        }
        state_.select({model_->examples()->split, std::move(listed)});
    }));
    header->addWidget(disagreements_);
    QToolButton* confusion = make_text_tool("confusion", "table", "Confusion", {});
    confusion->setToolTip("Show the confusion matrix and each class's scores");
    confusion->setCheckable(true);
    connect(confusion, &QToolButton::toggled, confusion_, &QWidget::setVisible);
    header->addWidget(confusion);
    header->addWidget(make_tool("export_examples", "export", "Export the listed examples with their coordinates",
                                [this] { export_examples(); }));
    return header;
}

void ExamplesPane::set_up_table() {
    table_->setObjectName("examples");
    table_->setModel(model_);
    table_->setFrameShape(QFrame::NoFrame);
    table_->setShowGrid(false);
    table_->setWordWrap(false);
    table_->setMouseTracking(true);
    table_->setSelectionBehavior(QAbstractItemView::SelectRows);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table_->verticalHeader()->hide();
    table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    QHeaderView* header = table_->horizontalHeader();
    header->setStretchLastSection(true);
    header->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    header->setHighlightSections(false);
    header->setResizeContentsPrecision(30);
    header->setSortIndicatorShown(true);
    header->setSortIndicator(0, Qt::AscendingOrder);
    connect(header, &QHeaderView::sortIndicatorChanged, this, [this] { refresh(); });
    const auto fit_columns = [this] {
        for (int column = 0; column + 1 < model_->columnCount({}); ++column) {
            table_->resizeColumnToContents(column);
        }
    };
    connect(model_, &QAbstractItemModel::modelReset, this, fit_columns);
    connect(model_, &QAbstractItemModel::headerDataChanged, this, fit_columns);
    const auto highlight = [this](const QModelIndex& index) {
        Q_EMIT state_.example_hovered(model_->examples()->split, index.isValid() ? model_->listed()[index.row()] : -1);
    };
    connect(table_, &QTableView::entered, this, highlight);
    connect(table_, &QTableView::clicked, this, [this](const QModelIndex& index) {
        // A click on a run's column shows that run's results.
        const auto& examples = *model_->examples();
        if (examples.kind->has(spec::Capability::documents) && !specs_.empty()) {
            const auto* verdicts = model_->verdicts_at(index.column());
            const auto is_clicked = [&](const results::PanelSpec& map) {
                return map.step != 0 && (verdicts == nullptr || map.run == verdicts->run);
            };
            const auto map = std::ranges::find_if(specs_, is_clicked);
            show_neighbours(map != specs_.end() ? *map : specs_.back(), model_->listed()[index.row()]);
        }
    });
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, highlight);
}

void ExamplesPane::set_maps(std::vector<results::PanelSpec> specs, Figure figure) {
    if (specs.empty() || specs_.empty() || specs.front().split != specs_.front().split) {
        neighbours_->hide();
    }
    specs_ = std::move(specs);
    figure_ = std::move(figure);
    refresh();
}

void ExamplesPane::refresh() {
    listed_stamp_ = state_.stamp_of({.kind = "spectrum"});
    const Selection& selection = state_.selection();
    clear_->setVisible(!selection.examples.empty());
    const ExampleQuery query{search_->text(), selection.examples, filter_->key(),
                             table_->horizontalHeader()->sortIndicatorSection(),
                             table_->horizontalHeader()->sortIndicatorOrder() == Qt::DescendingOrder};
    const std::string mapped = specs_.empty() ? state_.split() : specs_.front().split;
    listing_.start(
        [source = state_.source(), maps = specs_, query, step = state_.step(),
         split = selection.examples.empty() ? mapped : selection.split](const Progress&, const BackgroundWork::Post&) {
            const auto examples =
                std::make_shared<const results::Examples>(results::read_examples(source, maps, split, step));
            return std::tuple(examples, matching_examples(*examples, query), example_filters(*examples));
        },
        [this, filter = query.filter](auto found) {
            auto& [examples, listed, filters] = found;
            const std::string all = counted(examples->rows->size(), "example");
            count_->setText(
                qt(listed.size() < examples->rows->size() ? fmt::format("{} of {}", listed.size(), all) : all));
            disagreements_->setEnabled(examples->verdicts.size() > 1 || examples->methods.size() > 1);
            confusion_->set_examples(examples);
            model_->set(std::move(examples), std::move(listed));
            filter_->set_options(filters);
            if (filter_->key() != filter) {
                refresh();
            }
        });
}

void ExamplesPane::add_disagreement(QMenu& menu, const std::string& title, std::vector<bool> chosen) {
    const auto count = std::count(chosen.begin(), chosen.end(), true);
    menu.addAction(
            qt(fmt::format("{}\t{}", title, count)).replace("&", "&&"), this,
            [this, selection = Selection{model_->examples()->split, std::move(chosen)}] { state_.select(selection); })
        ->setEnabled(count > 0);
}

void ExamplesPane::fill_disagreements(QMenu& menu) {
    qDeleteAll(menu.findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
    menu.clear();
    const auto leading_by = [](const std::vector<int>& leads, int least) {
        std::vector<bool> chosen(leads.size());
        std::transform(leads.begin(), leads.end(), chosen.begin(), [&](int lead) { return lead >= least; });
        return chosen;
    };
    const std::shared_ptr<const results::Examples> examples = model_->examples();
    for (const results::MethodPredictions& right : examples->methods) {
        for (const results::MethodPredictions& wrong : examples->methods) {
            const int seeds = results::paired_by_seed(right, wrong).size();
            if (&right == &wrong || seeds < 2) {
                continue;
            }
            QMenu* margins =
                menu.addMenu(qt(fmt::format("{} ahead of {}", right.label, wrong.label)).replace("&", "&&"));
            const std::vector<int> leads = results::lead_in_seeds(right, wrong);
            for (int least = seeds; least > 0; --least) {
                add_disagreement(*margins,
                                 least == seeds ? fmt::format("By all {} seeds", seeds)
                                                : fmt::format("By {} or more", least),
                                 leading_by(leads, least));
            }
        }
    }
    menu.addSeparator();
    for (const results::RunPredictions& right : examples->verdicts) {
        for (const results::RunPredictions& wrong : examples->verdicts) {
            if (&right != &wrong) {
                add_disagreement(menu,
                                 fmt::format(fmt::runtime(examples->kind->has(spec::Capability::class_predictions)
                                                              ? "{} right, {} wrong"
                                                              : "{} nearer than {}"),
                                             right.run_label, wrong.run_label),
                                 leading_by(results::lead_of(right, wrong), 1));
            }
        }
    }
}

void ExamplesPane::show_neighbours(const results::PanelSpec& map, std::int64_t example) {
    if (const auto listed = std::ranges::find(model_->listed(), example);
        listed != model_->listed().end() && model_->examples()->split == map.split) {
        table_->selectRow(listed - model_->listed().begin());
    }
    neighbours_->show();
    finding_.start([source = state_.source(), map, example](
                       const Progress&, const BackgroundWork::Post&) { return example_html(source, map, example); },
                   [this](const QString& html) { neighbours_->setHtml(html); });
}

void ExamplesPane::export_examples() {
    ask_save_path(this, "examples", {"CSV (*.csv)"}, state_.source(), [this](const std::filesystem::path& path) {
        writing_.start(
            [path, examples = model_->examples(), listed = model_->listed(),
             maps = figure_](const Progress&, const BackgroundWork::Post&) {
                write_file(path, results::examples_csv(*examples, listed, maps));
                return path.string();
            },
            [this](const std::string& written) { Q_EMIT state_.noted("Wrote " + qt(written)); });
    });
}

} // namespace eigenscope::widgets
