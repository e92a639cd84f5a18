#include "widgets/pages/confusion_pane.hpp"

#include "core/analysis/stats/scores.hpp"
#include "widgets/plot/theme.hpp"

#include <QHeaderView>
#include <QTableWidget>
#include <QVBoxLayout>
#include <ranges>

namespace eigenscope::widgets {

ConfusionPane::ConfusionPane(ViewState& state)
    : state_(state), method_(new Chooser("confusion_method", {}, [this](const std::string&) { refresh(); })),
      cells_(new QTableWidget) {
    cells_->setObjectName("confusion_cells");
    cells_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    cells_->setSelectionMode(QAbstractItemView::SingleSelection);
    cells_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    auto* header = new QHBoxLayout;
    header->addWidget(method_);
    header->addWidget(note_, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(header);
    layout->addWidget(cells_, 1);
    connect(cells_, &QTableWidget::cellClicked, this, &ConfusionPane::select_cell);
}

void ConfusionPane::set_examples(std::shared_ptr<const results::Examples> examples) {
    examples_ = std::move(examples);
    if (isVisible()) {
        refresh();
    }
}

void ConfusionPane::refresh() {
    constexpr std::size_t most_classes = 100;
    std::vector<Option> methods;
    std::ranges::transform(examples_->methods, std::back_inserter(methods),
                           [](const auto& own) { return Option{own.label, own.label}; });
    method_->set_options(methods);
    const auto method = std::ranges::find(examples_->methods, method_->key(), &results::MethodPredictions::label);
    confusion_ = method == examples_->methods.end() || !examples_->kind->has(spec::Capability::class_predictions)
                     ? results::Confusion()
                     : results::confusion_of(*examples_->rows, *method);
    const bool too_many = confusion_.size() > most_classes;
    note_->set_text(!examples_->kind->has(spec::Capability::class_predictions)
                        ? qt("A confusion matrix needs classes, and the task is " + examples_->kind->name + '.')
                    : confusion_.empty() ? "No ticked run has scored these rows yet."
                    : too_many           ? "Too many classes to show. The Results page has their scores."
                                         : "Rows are labels and columns are predictions, averaged over seeds");
    if (too_many) {
        confusion_.clear();
    }

    classes_.clear();
    std::ranges::copy(confusion_ | std::views::keys, std::back_inserter(classes_));
    for (const auto& [predicted, examples] : confusion_ | std::views::values | std::views::join) {
        if (std::ranges::count(classes_, predicted) == 0) {
            classes_.push_back(predicted);
        }
    }
    QStringList headings;
    std::ranges::transform(classes_, std::back_inserter(headings), [](const std::string& name) { return qt(name); });
    cells_->setRowCount(confusion_.size());
    cells_->setVerticalHeaderLabels(headings);
    headings << "Precision" << "Recall" << "F1";
    cells_->setColumnCount(headings.size());
    cells_->setHorizontalHeaderLabels(headings);
    for (int row = 0; row < cells_->rowCount(); ++row) {
        fill_row(row, method->seeds.size());
    }
    cells_->resizeColumnsToContents();
}

void ConfusionPane::fill_row(int row, double seeds) {
    const auto count = [this](int label, int predicted) {
        const auto& own = confusion_.at(classes_[label]);
        return own.contains(classes_[predicted]) ? static_cast<double>(own.at(classes_[predicted]).size()) : 0;
    };
    const auto set = [&](int column, double value, int decimals) {
        auto* item = new QTableWidgetItem(QString::number(value, 'f', decimals));
        item->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
        cells_->setItem(row, column, item);
        return item;
    };
    analysis::ClassCounts counts{.correct = count(row, row)};
    for (int other = 0; other < std::ssize(classes_); ++other) {
        counts.labelled += count(row, other);
        counts.predicted += other < cells_->rowCount() ? count(other, row) : 0;
    }
    int column = 0;
    for (; column < std::ssize(classes_); ++column) {
        QColor tint = column == row ? palette().color(QPalette::Highlight) : error_colour();
        tint.setAlphaF(0.45 * count(row, column) / counts.labelled);
        set(column, count(row, column) / seeds, seeds > 1 ? 1 : 0)->setBackground(tint);
    }
    for (const double score : {counts.precision(), counts.recall(), counts.f1()}) {
        set(column++, 100 * score, 1)->setToolTip("A percentage, computed from all seeds' predictions together");
    }
}

void ConfusionPane::select_cell(int row, int column) {
    if (column < std::ssize(classes_)) {
        std::vector<bool> chosen(examples_->rows->size());
        for (const std::int64_t example : confusion_[classes_[row]][classes_[column]]) {
            chosen[example] = true;
        }
        state_.select({examples_->split, std::move(chosen)});
    }
}

} // namespace eigenscope::widgets
