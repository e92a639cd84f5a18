#pragma once

#include "widgets/plot/figure.hpp"

#include <QColor>
#include <QFont>
#include <QPainterPath>
#include <QPen>

class QPalette;

namespace eigenscope::widgets {

/// The font and colours of a figure, on the screen or on paper. Every length is derived from the font's size.
struct Look {
    QFont font;
    QColor background;
    QColor ink;
    QColor muted;
    QColor grid;
    /// On paper, curves keep every point and differ by dashes, and panels carry their titles.
    bool paper = false;
    /// False where a figure has one colour bar for all its panels.
    bool colour_bars = true;
    /// On paper, this is true for every panel of a figure if any title is too long for one line.
    bool two_line_titles = false;

    double em() const { return font.pixelSize(); }
    QColor colour(const Key& key) const;
    QPen pen(const Key& key) const;
};

Look screen_look(const QPalette& palette, const QFont& font);
/// The look of an exported figure, which is black on white in any theme.
Look paper_look(int font_pixels, bool serif);

/// The value's colour in viridis, or in PiYG for a diverging scale, whose middle is dark in a dark theme. NaN is grey.
QColor scale_colour(const ColourScale& scale, double value, const Look& look);

/// A marker centred on the origin. Each colour has a different shape, so that a figure is readable in greyscale.
QPainterPath marker_shape(const Key& key, double radius);

/// The text on one line, with an ellipsis in place of whatever lies beyond that length.
inline QString shortened(std::string_view text, qsizetype longest) {
    const QString whole = QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size())).simplified();
    return whole.size() > longest ? whole.left(longest) + "…" : whole;
}

/// Keeps a line from breaking inside "STD++", by a character that cannot be seen.
inline QString unbroken(QString text) {
    return text.replace("++", "+\u2060+");
}

inline QString qt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

} // namespace eigenscope::widgets
