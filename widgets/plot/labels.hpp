#pragma once

#include <QFont>
#include <QRectF>
#include <string_view>

class QPainter;

namespace eigenscope::widgets {

/// Whether `paint_label` shows all of the text.
bool label_fits(std::string_view text, const QFont& font, double width);

/// Paints one centred line in the painter's font. A long line shrinks a little before it is cut short.
void paint_label(QPainter& painter, const QRectF& box, std::string_view text);

/// Paints a label that reads upwards, centred on `centre`.
void paint_turned_label(QPainter& painter, QPointF centre, double length, std::string_view text);

/// Breaks after a colon, or else at the space nearest the middle. A title that needs no break takes the lower line.
void paint_two_line_label(QPainter& painter, const QRectF& lower_line, std::string_view text);

/// Makes "ag_news (macro F1)" wrap before its bracket and not inside it, if the bracket fits in `width`.
QString with_whole_bracket(const QString& label, const QFont& font, double width);

} // namespace eigenscope::widgets
