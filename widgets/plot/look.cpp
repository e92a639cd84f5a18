#include "widgets/plot/look.hpp"

#include <QFontInfo>
#include <QPalette>
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>

namespace eigenscope::widgets {
namespace {

constexpr QRgb blue = 0x0072B2;
constexpr QRgb yellow = 0xF0E442;
/// Okabe and Ito's colours, starting with those that are easiest to tell apart on white.
constexpr std::array<QRgb, 8> category_colours{blue,     0xE69F00, 0x009E73, 0xCC79A7,
                                               0xD55E00, 0x56B4E9, yellow,   0x999999};
/// The colours of class labels, in hues and lightnesses that differ from the methods' colours.
constexpr std::array<QRgb, 8> row_colours{0x5B3A9E, 0xA6A82B, 0xB2182B, 0x2CC5C9,
                                          0x7F4F1E, 0xF7A1C4, 0x1B5E20, 0x4A4A4A};
constexpr std::array<QRgb, 9> viridis{0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C,
                                      0x28AE80, 0x5EC962, 0xADDC30, 0xFDE725};
constexpr std::array<QRgb, 9> pink_green{0xC51B7D, 0xDE77AE, 0xF1B6DA, 0xFDE0EF, 0xF7F7F7,
                                         0xE6F5D0, 0xB8E186, 0x7FBC41, 0x4D9221};

constexpr std::array<QRgb, 9> dark_pink_green{0xF58CC8, 0xD45C9F, 0x9E3D75, 0x603450, 0x2E333A,
                                              0x37512F, 0x4C7D2C, 0x70AB3A, 0xA5D86E};

QColor blend(const QColor& from, const QColor& to, double share) {
    return QColor::fromRgbF(std::lerp(from.redF(), to.redF(), share), std::lerp(from.greenF(), to.greenF(), share),
                            std::lerp(from.blueF(), to.blueF(), share));
}

/// Corners alternate between the two radii, which makes a star where they differ.
QPainterPath polygon_shape(int corners, double turn, double radius, double inner_radius) {
    QPolygonF polygon;
    for (int corner = 0; corner < corners; ++corner) {
        const double angle = 2 * std::numbers::pi * (turn + static_cast<double>(corner) / corners);
        polygon << QPointF(std::sin(angle), -std::cos(angle)) * (corner % 2 == 0 ? radius : inner_radius);
    }
    QPainterPath path;
    path.addPolygon(polygon);
    path.closeSubpath();
    return path;
}

} // namespace

QColor Look::colour(const Key& key) const {
    if (key.colour == Key::backdrop) {
        return blend(ink, background, 0.62);
    }
    if (key.colour < 0) {
        return muted;
    }
    if (key.of_rows) {
        const QColor own(row_colours[key.colour % row_colours.size()]);
        return background.lightness() < 128 && own.lightness() < 110 ? blend(own, Qt::white, 0.35) : own;
    }
    // The blue is too dark for a dark theme, and the yellow too faint for a line on white.
    const QRgb chosen = category_colours[key.colour % category_colours.size()];
    if (background.lightness() < 128) {
        return chosen == blue ? QColor(chosen).lighter(125) : QColor(chosen);
    }
    return chosen == yellow ? QColor(chosen).darker(125) : QColor(chosen);
}

QPen Look::pen(const Key& key) const {
    static const std::array<QList<qreal>, 6> dashes{
        {{}, {4, 1.5}, {1.2, 1.2}, {5, 1.3, 1.2, 1.3}, {8, 2}, {4, 1.2, 1, 1.2, 1, 1.2}}};
    const int colours = category_colours.size();
    const int pattern = key.colour < 0 ? (key.variant > 0 ? 2
                                          : paper         ? 5
                                                          : 1)
                                       : key.variant + key.colour / colours + (paper ? key.colour : 0);
    QPen result(colour(key), em() * (paper ? 0.12 : 0.14), Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin);
    if (const auto& dash = dashes[pattern % dashes.size()]; !dash.isEmpty()) {
        result.setDashPattern(dash);
        result.setCapStyle(Qt::FlatCap);
    }
    return result;
}

Look screen_look(const QPalette& palette, const QFont& font) {
    const QColor background = palette.color(QPalette::Base);
    const QColor ink = palette.color(QPalette::Text);
    Look look{font, background, ink, blend(ink, background, 0.35), blend(ink, background, 0.9)};
    look.font.setPixelSize(std::lround(QFontInfo(font).pixelSize() * 0.88));
    return look;
}

Look paper_look(int font_pixels, bool serif) {
    QStringList families = serif ? QStringList{"Times New Roman", "Liberation Serif", "Nimbus Roman", "TeX Gyre Termes",
                                               "Tinos",           "FreeSerif",        "Noto Serif",   "DejaVu Serif"}
                                 : QStringList{"Arial", "Liberation Sans", "Nimbus Sans"};
    // DejaVu Sans comes with Qt's package. On a bare machine, the generic name alone gives a typewriter font.
    QFont font(families << "DejaVu Sans" << (serif ? "serif" : "sans-serif"));
    font.setStyleHint(serif ? QFont::Serif : QFont::SansSerif);
    font.setHintingPreference(QFont::PreferNoHinting);
    font.setPixelSize(font_pixels);
    return {font, Qt::white, Qt::black, QColor(0x555555), QColor(0xE4E4E4), true};
}

QColor scale_colour(const ColourScale& scale, double value, const Look& look) {
    if (std::isnan(value)) {
        return {150, 150, 150};
    }
    const auto& stops = !scale.diverging ? viridis : look.background.lightness() < 128 ? dark_pink_green : pink_green;
    const double share = scale.high > scale.low ? (value - scale.low) / (scale.high - scale.low) : 0.5;
    const double position = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
    const std::size_t stop = std::min<std::size_t>(position, stops.size() - 2);
    return blend(stops[stop], stops[stop + 1], position - stop);
}

QPainterPath marker_shape(const Key& key, double radius) {
    // Cycling through seven shapes and eight colours gives 56 distinct markers.
    switch (key.marker.value_or(std::max(key.colour, 0)) % 7) {
    case 1:
        return polygon_shape(3, 0, 1.4 * radius, 1.4 * radius);
    case 2:
        return polygon_shape(4, 0.125, 1.25 * radius, 1.25 * radius);
    case 3:
        return polygon_shape(4, 0, 1.3 * radius, 1.3 * radius);
    case 4:
        return polygon_shape(3, 0.5, 1.4 * radius, 1.4 * radius);
    case 5:
        return polygon_shape(8, 0.125, 1.55 * radius, 0.6 * radius);
    case 6:
        return polygon_shape(10, 0, 1.5 * radius, 0.65 * radius);
    default:
        QPainterPath circle;
        circle.addEllipse(QPointF(), radius, radius);
        return circle;
    }
}

} // namespace eigenscope::widgets
