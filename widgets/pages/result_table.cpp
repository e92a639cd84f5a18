#include "widgets/pages/result_table.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "widgets/plot/look.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QHeaderView>
#include <QMenu>
#include <QScrollBar>
#include <QTableWidget>
#include <ranges>

namespace eigenscope::widgets {
namespace {

struct TableFormat {
    const char* title;
    const char* suffix;
    std::string (*write)(const results::Table&);
};

constexpr std::array<TableFormat, 3> table_formats{{{"CSV", ".csv", results::to_csv},
                                                    {"Markdown", ".md", results::to_markdown},
                                                    {"LaTeX", ".tex", results::to_latex}}};

Qt::Alignment column_alignment(const results::Table& table, std::size_t column) {
    const bool words =
        column < table.label_columns ||
        std::ranges::any_of(
            table.rows | std::views::take(2), [&](const auto& row) { return !row.at(column).words.empty(); });
    return Qt::AlignVCenter | (words ? Qt::AlignLeft : Qt::AlignRight);
}

} // namespace

ResultTable::ResultTable(ViewState& state)
    : state_(state), header_(new QHBoxLayout), cells_(new QTableWidget),
      writing_([&state](const QString& error) { Q_EMIT state.failed(error); }) {
    cells_->setObjectName("cells");
    cells_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    cells_->setSelectionMode(QAbstractItemView::SingleSelection);
    cells_->setShowGrid(false);
    cells_->setWordWrap(false);
    cells_->verticalHeader()->hide();
    cells_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 9);
    cells_->horizontalHeader()->setHighlightSections(false);
    cells_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    title_->setWordWrap(true);
    caption_->setWordWrap(true);
    header_->addWidget(title_, 1);
    header_->addWidget(make_copy_button());
    header_->addWidget(make_text_tool("export_table", "export", "Export…", [this] { export_table(); }));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(header_);
    layout->addWidget(caption_);
    layout->addWidget(cells_, 1);

    connect(cells_, &QTableWidget::cellClicked, this,
            [this](int row, int column) { state_.choose_runs(table_.rows[row][column].runs); });
    connect(cells_, &QTableWidget::cellActivated, this, [this](int row, int column) {
        state_.choose_runs(table_.rows[row][column].runs);
        if (!state_.chosen_runs().empty()) {
            Q_EMIT state_.details_requested();
        }
    });
}

QToolButton* ResultTable::make_copy_button() {
    QToolButton* button = make_text_tool("copy_table", "copy", "Copy", {});
    auto* menu = new QMenu(button);
    for (const TableFormat& format : table_formats) {
        menu->addAction(QString("As %1").arg(format.title), this, [this, &format] {
            QApplication::clipboard()->setText(qt(format.write(table_)));
            Q_EMIT state_.noted(QString("Copied the table as %1").arg(format.title));
        });
    }
    button->setMenu(menu);
    button->setPopupMode(QToolButton::InstantPopup);
    return button;
}

void ResultTable::add_control(QWidget* control) {
    header_->insertWidget(header_->count() - 2, control);
}

void ResultTable::make_compact(int most_rows) {
    most_rows_ = most_rows;
    title_->setProperty("role", "title");
    caption_->setProperty("role", "note");
    layout()->removeWidget(caption_);
    layout()->addWidget(caption_);
    layout()->setSpacing(2);
}

void ResultTable::set_table(results::Table table, const std::vector<std::string>& row_tips) {
    table_ = std::move(table);
    const std::size_t shared = table_.shared_labels().size();

    caption_->setText(qt(table_.caption));
    cells_->setRowCount(table_.rows.size());
    cells_->setColumnCount(table_.columns.size());
    for (std::size_t column = 0; column < table_.columns.size(); ++column) {
        // A compact table has little width, so a unit goes under its column's name.
        auto* heading = new QTableWidgetItem(qt(table_.columns[column]).replace(" (", most_rows_ > 0 ? "\n(" : " ("));
        heading->setTextAlignment(column_alignment(table_, column));
        cells_->setHorizontalHeaderItem(column, heading);
        for (std::size_t row = 0; row < table_.rows.size(); ++row) {
            const results::Cell& cell = table_.rows[row].at(column);
            const bool names_section = table_.has_sections && column == shared;
            const bool is_repeat = names_section && row > 0 && table_.rows[row - 1].at(column).words == cell.words;
            auto* item = new QTableWidgetItem(is_repeat ? "" : qt(cell.text()));
            item->setTextAlignment(column_alignment(table_, column));
            QFont font = cells_->font();
            font.setBold(cell.best || names_section);
            item->setFont(font);
            std::string tip = row < row_tips.size() ? row_tips[row] : "";
            if (!cell.runs.empty()) {
                tip += fmt::format("{}Double-click for its {}.", tip.empty() ? "" : "\n",
                                   counted(cell.runs.size(), "run"));
            }
            item->setToolTip(plain_tip(qt(tip)));
            cells_->setItem(row, column, item);
        }
    }
    // A label that is the same in every row moves to the title, to save room. The last label column always stays.

    for (std::size_t column = 0; column < table_.columns.size(); ++column) {
        cells_->setColumnHidden(column, column < shared);
    }
    title_->setText(unbroken(qt(table_.heading())));
    cells_->resizeColumnsToContents();
    if (most_rows_ > 0) {
        const int rows = std::min(cells_->rowCount(), most_rows_);
        cells_->setFixedHeight(cells_->horizontalHeader()->sizeHint().height() +
                               rows * cells_->verticalHeader()->defaultSectionSize() +
                               cells_->horizontalScrollBar()->sizeHint().height() + 2 * cells_->frameWidth());
    }
}

void ResultTable::export_table() {
    QStringList filters;
    for (const TableFormat& format : table_formats) {
        filters << QString("%1 (*%2)").arg(format.title, format.suffix);
    }
    ask_save_path(this, qt(table_.name), filters, state_.source(), [this](const std::filesystem::path& path) {
        writing_.start(
            [path, table = table_](const Progress&, const BackgroundWork::Post&) {
                const auto format = std::ranges::find(table_formats, path.extension().string(), &TableFormat::suffix);
                if (format == table_formats.end()) {
                    throw InputError("cannot tell a format from {}; end the name in .csv, .md or .tex", path.string());
                }
                write_file(path, format->write(table));
                return path.string();
            },
            [this](const std::string& written) { Q_EMIT state_.noted("Wrote " + qt(written)); });
    });
}

} // namespace eigenscope::widgets
