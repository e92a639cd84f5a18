#include "widgets/pages/table_dialog.hpp"

#include "widgets/pages/result_table.hpp"
#include "widgets/plot/controls.hpp"
#include "widgets/plot/look.hpp"
#include "widgets/plot/theme.hpp"

#include <QCheckBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QGridLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QSpinBox>
#include <QTableWidget>

namespace eigenscope::widgets {
namespace {

/// A list of names that the user can tick, and reorder by dragging.
class OrderedList : public QListWidget {
public:
    /// An empty `kept` ticks every name.
    void fill(std::vector<std::string> all, const std::vector<std::string>& kept) {
        setDragDropMode(InternalMove);
        clear();
        all_ = all;
        std::ranges::stable_sort(all, {}, [&](const std::string& name) { return std::ranges::find(kept, name); });
        for (const std::string& name : all) {
            auto* entry = new QListWidgetItem(qt(name));
            entry->setCheckState(kept.empty() || std::ranges::count(kept, name) > 0 ? Qt::Checked : Qt::Unchecked);
            addItem(entry);
        }
    }

    /// The ticked names. Returns an empty list if all are ticked in their original order, so that later names appear
    /// too.
    std::vector<std::string> kept() const {
        std::vector<std::string> names;
        for (int row = 0; row < count(); ++row) {
            if (item(row)->checkState() == Qt::Checked) {
                names.push_back(item(row)->text().toStdString());
            }
        }
        return names == all_ ? std::vector<std::string>() : names;
    }

private:
    std::vector<std::string> all_;
};

class TableDialog : public QDialog {
public:
    TableDialog(ViewState& state, results::Table table, QWidget* parent)
        : QDialog(parent), state_(state), table_(std::move(table)), preview_(new ResultTable(state)),
          width_(new Chooser("table_width",
                             {{"", "One column if it fits"}, {"column", "One column"}, {"page", "Full page width"}},
                             [this](const auto&) { show_preview(); })) {
        setAttribute(Qt::WA_DeleteOnClose);
        setWindowTitle("Arrange the table");
        resize(QSize(1000, 680).boundedTo(parent->window()->size()));
        lay_out();
        fill(table_spec_of(state, table_));
        const auto changed = [this] { show_preview(); };
        for (OrderedList* list : {columns_, rows_}) {
            connect(list, &QListWidget::itemChanged, this, changed);
            connect(list->model(), &QAbstractItemModel::rowsMoved, this, changed);
        }
        connect(names_, &QTableWidget::itemChanged, this, changed);
        connect(digits_, &QSpinBox::valueChanged, this, changed);
        connect(transposed_, &QCheckBox::toggled, this, changed);
        connect(caption_, &QLineEdit::textChanged, this, changed);
    }

private:
    void lay_out() {
        columns_->setObjectName("table_columns");
        rows_->setObjectName("table_rows");
        names_->setObjectName("table_names");
        names_->horizontalHeader()->hide();
        names_->verticalHeader()->hide();
        names_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
        digits_->setObjectName("table_digits");
        digits_->setRange(-1, 9);
        digits_->setPrefix("Decimals: ");
        digits_->setSpecialValueText("Default decimals");
        transposed_->setObjectName("table_transposed");
        caption_->setPlaceholderText("A caption of your own");

        auto* buttons =
            new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel | QDialogButtonBox::Reset);
        buttons->button(QDialogButtonBox::Save)->setObjectName("save_table");
        connect(buttons->button(QDialogButtonBox::Reset), &QPushButton::clicked, this, [this] { fill({}); });
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        connect(buttons, &QDialogButtonBox::accepted, this, [this] { save(); });

        auto* grid = new QGridLayout(this);
        for (int column = 0;
             const auto& [title, chooser, option] : std::initializer_list<std::tuple<const char*, QWidget*, QWidget*>>{
                 {"Columns: tick, and drag to order", columns_, digits_},
                 {"Rows", rows_, width_},
                 {"Names: type a new one at the right", names_, transposed_}}) {
            grid->addWidget(make_label(title, "muted"), 0, column);
            grid->addWidget(chooser, 1, column);
            grid->addWidget(option, 2, column);
            grid->setColumnStretch(column++, 1);
        }
        grid->addWidget(caption_, 3, 0, 1, -1);
        grid->addWidget(preview_, 4, 0, 1, -1);
        grid->addWidget(buttons, 5, 0, 1, -1);
        grid->setRowStretch(1, 2);
        grid->setRowStretch(4, 3);
    }

    void fill(const results::TableSpec& spec) {
        filling_ = true;
        std::vector<std::string> keys;
        std::vector<std::string> words = table_.columns;
        words.insert(words.begin(), table_.title);
        for (const auto& row : table_.rows) {
            keys.push_back(results::row_key(table_, row));
            for (const results::Cell& cell : row) {
                if (!cell.words.empty() && std::ranges::count(words, cell.words) == 0) {
                    words.push_back(cell.words);
                }
            }
        }
        columns_->fill(table_.columns, spec.columns);
        rows_->fill(keys, spec.rows);
        names_->setRowCount(words.size());
        for (int row = 0; const std::string& word : words) {
            names_->setItem(row, 0, new QTableWidgetItem(qt(word)));
            names_->item(row, 0)->setFlags(Qt::ItemIsEnabled);
            names_->setItem(row++, 1, new QTableWidgetItem(spec.labels.contains(word) ? qt(spec.labels.at(word)) : ""));
        }
        digits_->setValue(spec.digits.value_or(-1));
        transposed_->setChecked(spec.transposed);
        width_->set_key(spec.width);
        caption_->setText(qt(spec.caption.value_or("")));
        filling_ = false;
        show_preview();
    }

    results::TableSpec chosen() const {
        results::TableSpec spec{.study = study_,
                                .table = table_.name,
                                .columns = columns_->kept(),
                                .rows = rows_->kept(),
                                .transposed = transposed_->isChecked(),
                                .width = width_->key()};
        spec.digits = digits_->value() < 0 ? std::nullopt : std::optional(digits_->value());
        spec.caption = caption_->text().isEmpty() ? std::nullopt : std::optional(caption_->text().toStdString());
        for (int row = 0; row < names_->rowCount(); ++row) {
            if (const QString name = names_->item(row, 1)->text(); !name.isEmpty()) {
                spec.labels[names_->item(row, 0)->text().toStdString()] = name.toStdString();
            }
        }
        return spec;
    }

    void show_preview() {
        if (!filling_) {
            preview_->set_table(results::arranged(table_, chosen()));
        }
    }

    void save() {
        try {
            results::save_table_spec(state_.workspace(), chosen());
            accept();
        } catch (const std::exception& error) {
            Q_EMIT state_.failed(error.what());
        }
    }

    ViewState& state_;
    std::string study_ = state_.source().selection.study;
    results::Table table_;
    ResultTable* preview_;
    Chooser* width_;
    OrderedList* columns_ = new OrderedList;
    OrderedList* rows_ = new OrderedList;
    QTableWidget* names_ = new QTableWidget(0, 2);
    QSpinBox* digits_ = new QSpinBox;
    QCheckBox* transposed_ = new QCheckBox("Transpose");
    QLineEdit* caption_ = new QLineEdit;
    bool filling_ = false;
};

} // namespace

results::TableSpec table_spec_of(ViewState& state, const results::Table& table) {
    try {
        return results::saved_table_spec(state.workspace(), state.source().selection.study, table.name)
            .value_or(results::TableSpec());
    } catch (const std::exception& error) {
        Q_EMIT state.failed(error.what());
        return {};
    }
}

void open_table_dialog(ViewState& state, const results::Table& table, QWidget* parent, std::function<void()> on_saved) {
    auto* dialog = new TableDialog(state, table, parent);
    QObject::connect(dialog, &QDialog::accepted, parent, std::move(on_saved));
    dialog->open();
}

} // namespace eigenscope::widgets
