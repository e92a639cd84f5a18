#pragma once

#include "widgets/window/run_list_model.hpp"

#include <QStyledItemDelegate>

namespace eigenscope::widgets {

/// Paints a run as two lines and a progress bar, with a tick box in its series' colour.
class RunDelegate : public QStyledItemDelegate {
public:
    explicit RunDelegate(RunListModel& model) : QStyledItemDelegate(&model), model_(model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

protected:
    bool editorEvent(QEvent* event, QAbstractItemModel* model, const QStyleOptionViewItem& option,
                     const QModelIndex& index) override;

private:
    const RunListModel& model_;
};

} // namespace eigenscope::widgets
