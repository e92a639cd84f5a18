#include "widgets/pages/examples_pane.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/results/figures/draw.hpp"
#include "widgets/plot/look.hpp"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QSplitter>
#include <QTableView>

namespace eigenscope::widgets {

ExamplesPane::ExamplesPane(ViewState& state, OnClick on_click)
    : state_(state), on_click_(std::move(on_click)), model_(new ExampleModel(this)), table_(new QTableView),
      search_(new QLineEdit),
      filter_(new Chooser("filter_examples", example_filters({}), [this](const std::string&) { refresh(); })),
      confusion_(new ConfusionPane(state)), listing_([this](const QString& error) { count_->setText(error.left(80)); }),

      writing_([&state](const QString& error) { Q_EMIT state.failed(error); }) {
    setProperty("role", "card");
    set_up_table();

    auto* halves = new QSplitter;
    halves->addWidget(table_);

    halves->addWidget(confusion_);
    confusion_->hide();
    halves->setSizes({1000, 1050});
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
    connect(&state, &ViewState::selection_changed, this, [this] { refresh(); });
}

QLayout* ExamplesPane::make_header() {
    search_->setObjectName("search_examples");
    search_->setPlaceholderText("Search (Ctrl+F)");
    search_->setClearButtonEnabled(true);
    search_->setMaximumWidth(220);
    connect(search_, &QLineEdit::textChanged, this, [this] { refresh(); });
    count_->setObjectName("example_count");
    clear_ = make_text_tool("clear_selection", "close", "Clear", [this] { state_.select({}); });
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
        state_.select(model_->examples()->split, model_->listed(), model_->examples()->rows->size());
    }));
    header->addWidget(disagreements_);
    QToolButton* confusion = show_confusion_ = make_text_tool("confusion", "table", "Confusion", {});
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
    header->setTextElideMode(Qt::ElideMiddle);
    header->setResizeContentsPrecision(30);
    header->setSortIndicatorShown(true);
    header->setSortIndicator(0, Qt::AscendingOrder);
    connect(header, &QHeaderView::sortIndicatorChanged, this, [this] { refresh(); });
    const auto fit_columns = [this] {
        for (int column = 0; column + 1 < model_->columnCount({}); ++column) {
            table_->resizeColumnToContents(column);
            // A long name of a model must leave room for the text.
            table_->setColumnWidth(column, std::min(table_->columnWidth(column), 12 * fontInfo().pixelSize()));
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
        if (!specs_.empty()) {
            const auto* verdicts = model_->verdicts_at(index.column());
            const auto is_clicked = [&](const results::PanelSpec& map) {
                return map.step != 0 && (verdicts == nullptr || map.run == verdicts->run);
            };
            const auto map = std::ranges::find_if(specs_, is_clicked);
            on_click_(map != specs_.end() ? *map : specs_.back(), model_->listed()[index.row()]);
        }
    });
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, highlight);
}

void ExamplesPane::set_maps(std::vector<results::PanelSpec> specs, Figure figure) {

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
         split = selection.examples.empty() ? mapped : selection.split](const Progress& progress,
                                                                        const BackgroundWork::Post&) {
            const auto examples =
                std::make_shared<const results::Examples>(results::read_examples(source, maps, split, step, progress));
            return std::tuple(examples, matching_examples(*examples, query), example_filters(*examples));
        },
        [this, filter = query.filter, searches = !query.search.isEmpty()](auto found) {
            auto& [examples, listed, filters] = found;
            Selection hits{searches ? examples->split : "", std::vector<bool>(searches ? examples->rows->size() : 0)};
            for (std::size_t place = 0; searches && place < listed.size(); ++place) {
                hits.examples[listed[place]] = true;
            }
            state_.set_hits(std::move(hits));
            const std::string all = counted(examples->rows->size(), "example");
            count_->setText(
                qt(listed.size() < examples->rows->size() ? fmt::format("{} of {}", listed.size(), all) : all));
            disagreements_->setVisible(examples->verdicts.size() > 1 || examples->methods.size() > 1);
            show_confusion_->setVisible(
                show_confusion_->isChecked() ||
                (examples->kind->has(spec::Capability::class_predictions) && !examples->methods.empty()));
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

void ExamplesPane::point_to(const std::string& split, std::int64_t example) {
    if (const auto listed = std::ranges::find(model_->listed(), example);
        listed != model_->listed().end() && model_->examples()->split == split) {
        table_->selectRow(listed - model_->listed().begin());
    }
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
