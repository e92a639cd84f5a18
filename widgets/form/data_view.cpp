#include "widgets/form/data_view.hpp"

#include "core/base/strings.hpp"
#include "widgets/form/note.hpp"
#include "widgets/form/qt_text.hpp"

#include <QBoxLayout>
#include <QHeaderView>
#include <QMenu>
#include <QScrollBar>
#include <QTableWidget>
#include <algorithm>

namespace eigenscope::form {
namespace {

constexpr int widest_side_column = 150;
constexpr int narrowest_text_column = 160;
constexpr int longest_cell = 600;

/// A choice is a name or a position from 1, or several joined by "+".
bool chooses_column(const std::string& choice, const data::Preview& preview, int column) {
    const auto& name = preview.column_names[column];
    if (std::ranges::count(preview.column_names, choice) > 0) {
        return choice == name;
    }
    return std::ranges::any_of(split(choice, '+'),
                               [&](const auto& part) { return part == name || parse_integer(part) == column + 1; });
}

/// Returns an empty string for a column that is not used.
QString role_of(const data::Preview& preview, int column) {
    for (std::size_t text = 0; text < preview.text_columns.size(); ++text) {
        if (chooses_column(preview.text_columns[text], preview, column)) {
            return text == 0 ? "Text" : "Second text";
        }
    }
    return preview.label_column && chooses_column(*preview.label_column, preview, column) ? "Label" : "";
}

bool same_preview(const std::optional<data::Preview>& one, const std::optional<data::Preview>& other) {
    if (!one || !other) {
        return !one && !other;
    }
    return one->rows == other->rows && one->column_names == other->column_names &&
           one->text_columns == other->text_columns && one->label_column == other->label_column;
}

} // namespace

DataView::DataView(ColumnsChosen chosen)
    : chosen_(std::move(chosen)), table_(new QTableWidget(this)), caption_(new Note(this)), error_(new Note(this)),
      overview_(new QGridLayout) {
    table_->setObjectName("preview");
    table_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table_->setSelectionMode(QAbstractItemView::NoSelection);
    table_->setFocusPolicy(Qt::NoFocus);
    table_->setWordWrap(false);
    // All rows are in view, so that the wheel goes on scrolling the form.
    table_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    table_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table_->verticalHeader()->hide();
    table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    table_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    table_->horizontalHeader()->setHighlightSections(false);
    table_->hide();
    connect(table_->horizontalHeader(), &QHeaderView::sectionClicked, this, &DataView::offer_roles);
    error_->setObjectName("task_error");
    overview_->setHorizontalSpacing(12);
    overview_->setVerticalSpacing(1);
    overview_->setColumnStretch(1, 1);
    overview_->setColumnStretch(2, 1);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(2, 2, 2, 2);
    column->addWidget(caption_);
    column->addWidget(table_);
    column->addWidget(error_);
    column->addLayout(overview_);
}

void DataView::show_findings(const launch::TaskFindings& findings) {
    const auto before = std::exchange(shown_, findings);
    table_->setVisible(shown_.preview.has_value());
    if (shown_.preview && !same_preview(before.preview, shown_.preview)) {
        fill_table();
    }
    if (before.overview != shown_.overview) {
        fill_overview();
    }
    std::string caption;
    if (shown_.preview && !shown_.path.empty()) {
        caption = fmt::format("{} ({}). Click a column's heading to change its role.",
                              std::filesystem::path(shown_.path).filename().string(), shown_.preview->format);
    }
    caption_->say(caption);
    error_->say(shown_.error, Emphasis::error);
}

void DataView::fill_table() {
    const auto& preview = *shown_.preview;
    table_->clear();
    table_->setColumnCount(static_cast<int>(preview.column_names.size()));
    table_->setRowCount(static_cast<int>(preview.rows.size()));
    auto* header = table_->horizontalHeader();
    std::vector<int> text_columns;
    int room = width() - 12;
    for (int column = 0; column < table_->columnCount(); ++column) {
        const auto role = role_of(preview, column);
        const auto name = qt(preview.column_names[column]);
        auto* heading = new QTableWidgetItem(role.isEmpty() ? name : role + ": " + name);
        auto font = header->font();
        font.setBold(!role.isEmpty());
        heading->setFont(font);
        table_->setHorizontalHeaderItem(column, heading);
        for (int row = 0; row < table_->rowCount(); ++row) {
            const auto text = qt(preview.rows[row][column]).left(longest_cell).simplified();
            auto* cell = new QTableWidgetItem(text);
            cell->setToolTip("<p>" + text.toHtmlEscaped() + "</p>");
            cell->setFlags(role.isEmpty() ? Qt::NoItemFlags : Qt::ItemIsEnabled);
            table_->setItem(row, column, cell);
        }
        table_->resizeColumnToContents(column);
        if (role.endsWith("ext")) {
            text_columns.push_back(column);
        } else {
            const int widest = std::max(widest_side_column, header->sectionSizeHint(column));
            header->resizeSection(column, std::min(header->sectionSize(column), widest));
            room -= header->sectionSize(column);
        }
    }
    const int text_count = std::max(1, static_cast<int>(text_columns.size()));
    const bool fits = room / text_count >= narrowest_text_column;
    header->setSectionResizeMode(QHeaderView::Interactive);
    for (const int column : text_columns) {
        header->resizeSection(column, narrowest_text_column);
        header->setSectionResizeMode(column, fits ? QHeaderView::Stretch : QHeaderView::Interactive);
    }
    table_->setFixedHeight(header->sizeHint().height() +
                           table_->rowCount() * table_->verticalHeader()->defaultSectionSize() +
                           2 * table_->frameWidth() + (fits ? 0 : table_->horizontalScrollBar()->sizeHint().height()));
}

void DataView::fill_overview() {
    while (auto* item = overview_->takeAt(0)) {
        delete item->widget();
        delete item;
    }
    if (shown_.overview.empty()) {
        return;
    }
    const bool has_training_rows =
        std::ranges::any_of(shown_.overview, [](const launch::OverviewLine& line) { return !line.train.empty(); });
    if (has_training_rows) {
        overview_->addWidget(new Note(this, "Training"), 0, 1);
        overview_->addWidget(new Note(this, "Evaluation"), 0, 2);
    }
    int row = 1;
    for (const auto& line : shown_.overview) {
        auto* caption = new Note(this, line.caption);
        caption->setWordWrap(false);
        caption->setMinimumWidth(0);
        overview_->addWidget(caption, row, 0);
        const auto add_figure = [&](const std::string& split, const std::string& text, int column) {
            auto* figure = new Note(this, text, Emphasis::plain);
            figure->setObjectName(qt(split + '_' + ascii_lower(line.caption)));
            overview_->addWidget(figure, row, column);
        };
        if (has_training_rows) {
            add_figure("train", line.train, 1);
        }
        add_figure("eval", line.eval, has_training_rows ? 2 : 1);
        ++row;
    }
}

void DataView::offer_roles(int column) {
    if (shown_.path.empty()) {
        return;
    }
    const auto& preview = *shown_.preview;
    const auto& own_name = preview.column_names[column];
    const bool unique = !own_name.empty() && std::ranges::count(preview.column_names, own_name) == 1;
    const auto name = unique ? own_name : std::to_string(column + 1);
    auto others = preview.text_columns;
    std::erase_if(others, [&](const std::string& choice) { return chooses_column(choice, preview, column); });
    const auto label = role_of(preview, column) == "Label" ? std::string() : preview.label_column.value_or("");

    auto* menu = new QMenu(this);
    menu->setObjectName("column_roles");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const auto offer = [&](const QString& role, const std::vector<std::string>& texts, const std::string& labels) {
        return menu->addAction(role, this, [this, texts, labels] { chosen_(texts, labels); });
    };
    offer("Use as the only text", {name}, label);
    if (!others.empty()) {
        offer("Use as the first text of a pair", {name, others.back()}, label);
        offer("Use as the second text of a pair", {others.front(), name}, label);
    }
    offer("Use as the label", others, name);
    const auto* header = table_->horizontalHeader();
    menu->popup(header->mapToGlobal(QPoint(std::max(0, header->sectionViewportPosition(column)), header->height())));
}

} // namespace eigenscope::form
