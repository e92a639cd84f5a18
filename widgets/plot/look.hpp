#pragma once

#include "widgets/plot/figure.hpp"

#include <QColor>
#include <QFont>
#include <QPainterPath>
#include <QPen>

class QPalette;

namespace eigenscope::widgets {

/// The medium that a figure is painted on. Every length follows from the font's size.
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
    /// True for all the panels of a figure on paper if one line would cut any title short.
    bool two_line_titles = false;

    double em() const { return font.pixelSize(); }
    QColor colour(const Key& key) const;
    QPen pen(const Key& key) const;
};

Look screen_look(const QPalette& palette, const QFont& font);
/// Black on white, whatever the theme.
Look paper_look(int font_pixels, bool serif);

/// Viridis, or PiYG for a diverging scale. Grey for NaN.
QColor scale_colour(const ColourScale& scale, double value);

/// About the origin. Shapes differ between colours, so that a figure reads in greyscale.
QPainterPath marker_shape(const Key& key, double radius);

inline QString qt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

} // namespace eigenscope::widgets
