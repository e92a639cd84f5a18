#include "widgets/window/run_delegate.hpp"

#include "widgets/plot/look.hpp"
#include "widgets/plot/theme.hpp"

#include <QKeyEvent>
#include <QMouseEvent>
#include <QPainter>

namespace eigenscope::widgets {
namespace {

constexpr int tick_column_width = 32;

void paint_tick_box(QPainter& painter, QPointF centre, const QColor& colour, bool ticked) {
    painter.setPen(QPen(colour, 1.5));
    painter.setBrush(ticked ? QBrush(colour) : Qt::NoBrush);
    painter.drawRoundedRect(QRectF(centre - QPointF(7, 7), QSizeF(14, 14)), 3, 3);
    if (ticked) {
        painter.setPen(QPen(Qt::white, 1.8, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        painter.drawPolyline(QPolygonF{{-3.5, 0.3}, {-1, 3}, {3.8, -3}}.translated(centre));
    }
}

QColor status_colour(const RunListModel::Entry& entry, const QPalette& palette) {
    if (entry.status == store::Status::error) {
        return error_colour();
    }
    if (!entry.fault.isEmpty() || entry.status == store::Status::paused || entry.status == store::Status::interrupted) {
        return warning_colour();
    }
    return palette.color(entry.status == store::Status::running ? QPalette::Link : QPalette::PlaceholderText);
}

QString status_text(const RunListModel::Entry& entry) {
    return entry.fault.isEmpty() ? qt(store::status_name(entry.status)) : entry.fault;
}

/// The right text gets its room first. The left text keeps its end, where the points of a grid differ.
void paint_line(QPainter& painter, QRect line, const std::pair<QString, QColor>& left,
                const std::pair<QString, QColor>& right, bool bold) {
    const QString ending = painter.fontMetrics().elidedText(right.first, Qt::ElideRight, line.width() * 2 / 3);
    painter.setPen(right.second);
    painter.drawText(line, Qt::AlignRight | Qt::AlignVCenter, ending);
    line.setRight(line.right() - painter.fontMetrics().horizontalAdvance(ending) - 8);
    painter.save();
    QFont font = painter.font();
    font.setBold(bold);
    painter.setFont(font);
    painter.setPen(left.second);
    painter.drawText(line, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(left.first, Qt::ElideMiddle, line.width()));
    painter.restore();
}

} // namespace

void RunDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
    const RunListModel::Entry& entry = model_.entries().at(index.row());
    const QPalette palette;
    const QColor colour = screen_look(palette, option.font).colour({.colour = entry.colour});
    const QColor muted = palette.color(QPalette::PlaceholderText);
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setFont(option.font);
    if (option.state.testAnyFlags(QStyle::State_Selected | QStyle::State_MouseOver)) {
        QColor tint = palette.color(QPalette::Highlight);
        tint.setAlphaF(option.state.testFlag(QStyle::State_Selected) ? 0.16F : 0.05F);
        painter->fillRect(option.rect, tint);
    }
    const int height = option.fontMetrics.height();
    const QRect line(option.rect.left() + tick_column_width, option.rect.top() + 5,
                     option.rect.width() - tick_column_width - 10, height);
    paint_tick_box(*painter, QPointF(option.rect.left() + 16, line.center().y() + 1), colour, entry.shown);
    paint_line(*painter, line, {entry.title, palette.color(QPalette::Text)},
               {status_text(entry), status_colour(entry, palette)}, true);
    paint_line(*painter, line.translated(0, height + 1), {entry.detail, muted}, {entry.progress, muted}, false);
    if (entry.status != store::Status::finished && (entry.fraction > 0 || entry.status == store::Status::running)) {
        QRectF bar(line.left(), option.rect.bottom() - 5, line.width(), 3);
        painter->fillRect(bar, palette.color(QPalette::Mid));
        bar.setWidth(bar.width() * entry.fraction);
        painter->fillRect(bar, colour);
    }
    painter->restore();
}

QSize RunDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex&) const {
    return {150, 2 * option.fontMetrics.height() + 16};
}

bool RunDelegate::editorEvent(QEvent* event, QAbstractItemModel* model, const QStyleOptionViewItem& option,
                              const QModelIndex& index) {
    const auto* mouse = dynamic_cast<const QMouseEvent*>(event);
    const auto* key = dynamic_cast<const QKeyEvent*>(event);
    const bool on_box = mouse != nullptr && mouse->button() == Qt::LeftButton &&
                        mouse->position().x() < option.rect.left() + tick_column_width;
    if ((on_box && event->type() == QEvent::MouseButtonRelease) || (key != nullptr && key->key() == Qt::Key_Space)) {
        return model->setData(index, model_.entries().at(index.row()).shown ? Qt::Unchecked : Qt::Checked,
                              Qt::CheckStateRole);
    }
    // A press on the box should not also choose the run.
    return on_box;
}

} // namespace eigenscope::widgets
