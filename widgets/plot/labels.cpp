#include "widgets/plot/labels.hpp"

#include "widgets/plot/look.hpp"

#include <QFontMetricsF>
#include <QPainter>
#include <cmath>

namespace eigenscope::widgets {
namespace {

QFont shrunk_to_fit(QFont font, std::string_view text, double width) {
    const int smallest = std::ceil(0.75 * font.pixelSize());
    while (font.pixelSize() > smallest && QFontMetricsF(font).horizontalAdvance(qt(text)) > width - 1) {
        font.setPixelSize(font.pixelSize() - 1);
    }
    return font;
}

/// The index of the space at which to break the text into two lines, or npos.
std::size_t line_break(std::string_view text, const QFont& font, double width) {
    const std::size_t colon = text.rfind(": ");
    if (colon != std::string_view::npos && label_fits(text.substr(0, colon + 1), font, width) &&
        label_fits(text.substr(colon + 2), font, width)) {
        return colon + 1;
    }
    if (QFontMetricsF(font).horizontalAdvance(qt(text)) < width) {
        return std::string_view::npos;
    }
    const std::size_t middle = text.size() / 2;
    const std::size_t before = text.rfind(' ', middle);
    const std::size_t after = text.find(' ', middle);
    return before != std::string_view::npos && middle - before < after - middle ? before : after;
}

} // namespace

bool label_fits(std::string_view text, const QFont& font, double width) {
    return QFontMetricsF(shrunk_to_fit(font, text, width)).horizontalAdvance(qt(text)) <= width - 1;
}

void paint_label(QPainter& painter, const QRectF& box, std::string_view text) {
    const QFont font = shrunk_to_fit(painter.font(), text, box.width());
    painter.save();
    painter.setFont(font);
    painter.drawText(box, Qt::AlignCenter | Qt::TextDontClip | Qt::TextSingleLine,
                     QFontMetricsF(font).elidedText(qt(text), Qt::ElideRight, box.width()));
    painter.restore();
}

void paint_turned_label(QPainter& painter, QPointF centre, double length, std::string_view text) {
    painter.save();
    painter.translate(centre);
    painter.rotate(-90);
    paint_label(painter, {-length / 2, -length / 2, length, length}, text);
    painter.restore();
}

void paint_two_line_label(QPainter& painter, const QRectF& lower_line, std::string_view text) {
    const std::size_t space = line_break(text, painter.font(), lower_line.width());
    if (space != std::string_view::npos) {
        paint_label(painter, lower_line.translated(0, -lower_line.height()), text.substr(0, space));
        text.remove_prefix(space + 1);
    }
    paint_label(painter, lower_line, text);
}

QString with_whole_bracket(const QString& label, const QFont& font, double width) {
    const qsizetype opening = label.lastIndexOf('(');
    if (opening < 0 || QFontMetricsF(font).horizontalAdvance(label.mid(opening)) > width) {
        return label;
    }
    return label.left(opening) + label.mid(opening).replace(' ', QChar::Nbsp);
}

} // namespace eigenscope::widgets
