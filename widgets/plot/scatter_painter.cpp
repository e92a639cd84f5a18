#include "widgets/plot/scatter_painter.hpp"

#include "widgets/plot/export.hpp"

#include <QImage>
#include <QPainter>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace eigenscope::widgets {
namespace {

constexpr std::size_t most_vector_points_on_paper = 5000;
constexpr std::size_t most_vector_points_on_screen = 600;
constexpr int scale_shades = 64;

struct PointStyle {
    QPainterPath shape;
    QColor colour;
};

/// One style for each key or shade of the colour scale, and a last one for faded points.
std::vector<PointStyle> point_styles(const Panel& panel, const Frame& frame, const Look& look) {
    // A sample of the points says how many are in view, so that they grow as one zooms in.
    const analysis::Map& points = panel.scatter.points;
    const std::size_t stride = points.size() / 2000 + 1;
    std::size_t in_view = stride;
    for (std::size_t point = 0; point < points.size(); point += stride) {
        in_view += frame.limits.x.contains(points[point].x) && frame.limits.y.contains(points[point].y) ? stride : 0;
    }
    const double room = std::sqrt(frame.area.width() * frame.area.height() / in_view);
    const double radius = std::clamp(0.17 * room, (look.paper ? 0.035 : 0.07) * look.em(), 0.27 * look.em());
    std::vector<PointStyle> styles;
    styles.reserve(panel.scatter.keys.size());
    for (const Key& key : panel.scatter.keys) {
        styles.push_back({marker_shape(key, radius), look.colour(key)});
    }
    for (int shade = 0; panel.scale && shade <= scale_shades; ++shade) {
        const double value = std::lerp(panel.scale->low, panel.scale->high, shade / (scale_shades - 1.0));
        styles.push_back(
            {marker_shape({}, radius), scale_colour(*panel.scale, shade < scale_shades ? value : NAN, look)});
    }
    for (PointStyle& style : styles) {
        style.colour.setAlphaF(0.82F);
    }
    styles.push_back({marker_shape({}, 0.8 * radius), look.muted});
    styles.back().colour.setAlphaF(0.22F);
    return styles;
}

std::size_t style_of(const Panel& panel, std::size_t point) {
    if (!panel.scale) {
        return panel.scatter.groups[point];
    }
    const double share = (panel.values[point] - panel.scale->low) / (panel.scale->high - panel.scale->low);
    return panel.scatter.keys.size() +
           (std::isnan(share) ? scale_shades : std::lround(std::clamp(share, 0.0, 1.0) * (scale_shades - 1)));
}

/// Calls `paint(style, place)` for the points in view, faded and backdrop ones first.
template <typename Paint>
void for_each_point(const Panel& panel, const Frame& frame, const std::vector<bool>& selected, std::size_t faded_style,
                    const Paint& paint) {
    const std::size_t count = panel.scatter.points.size();
    // Files are often sorted by label. A stride keeps the last class from covering the others.
    std::size_t stride = count * 0.618;
    while (std::gcd(stride, count) != 1) {
        ++stride;
    }
    const std::size_t backdrop =
        std::ranges::find(panel.scatter.keys, Key::backdrop, &Key::colour) - panel.scatter.keys.begin();
    const bool has_backdrop = backdrop < panel.scatter.keys.size();
    for (int pass = selected.empty() && !has_backdrop ? 1 : 0; pass < 2; ++pass) {
        for (std::size_t turn = 0, point = 0; turn < count;
             ++turn, point += point + stride < count ? stride : stride - count) {
            const auto [x, y] = panel.scatter.points[point];
            const std::size_t example = panel.scatter.examples[point];
            const bool faded = !selected.empty() && (example >= selected.size() || !selected[example]);
            const bool behind = faded || (has_backdrop && style_of(panel, point) == backdrop);
            if (behind == (pass == 0) && frame.limits.x.contains(x) && frame.limits.y.contains(y)) {
                paint(faded ? faded_style : style_of(panel, point), frame.to_canvas(x, y));
            }
        }
    }
}

/// Paints each answer, and the line that joins it to its query. Those of the selected queries are stronger.
void paint_answers(QPainter& painter, const Panel& panel, const Frame& frame, const Look& look, const PointStyle& style,
                   const std::vector<bool>& selected) {
    const auto& scatter = panel.scatter;
    painter.save();
    painter.setClipRect(frame.area);
    for (std::size_t point = 0; point < scatter.answers.size(); ++point) {
        const std::size_t example = scatter.examples[point];
        const float strength = selected.empty() ? 0.5F : example < selected.size() && selected[example] ? 1 : 0.15F;
        const QPointF answer = frame.to_canvas(scatter.answers[point].x, scatter.answers[point].y);
        QColor colour = style.colour;
        colour.setAlphaF(0.7F * strength);
        painter.setPen(QPen(colour, 0.05 * look.em()));
        painter.drawLine(frame.to_canvas(scatter.points[point].x, scatter.points[point].y), answer);
        colour.setAlphaF(strength);
        painter.fillPath(style.shape.translated(answer), colour);
    }
    painter.restore();
}

/// A marker's premultiplied pixels, each with its distance in memory from the centre's.
using Stamp = std::vector<std::pair<std::ptrdiff_t, QRgb>>;

Stamp stamp_of(const PointStyle& style, double scale, int reach, int line_length) {
    QImage image(2 * reach + 1, 2 * reach + 1, QImage::Format_ARGB32_Premultiplied);
    image.fill(0);
    {
        QPainter painter(&image);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.translate(reach + 0.5, reach + 0.5);
        painter.scale(scale, scale);
        painter.fillPath(style.shape, style.colour);
    }
    Stamp stamp;
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) {
            if (const QRgb pixel = reinterpret_cast<const QRgb*>(image.constScanLine(y))[x]; qAlpha(pixel) > 0) {
                stamp.emplace_back((y - reach) * line_length + x - reach, pixel);
            }
        }
    }
    return stamp;
}

/// Blends `top` over `under` (source-over compositing), two channels at a time.
QRgb over(QRgb top, QRgb under) {
    const unsigned kept = 256 - qAlpha(top);
    return top + ((under & 0xFF00FF) * kept >> 8 & 0xFF00FF) + ((under >> 8 & 0xFF00FF) * kept & 0xFF00FF00);
}

} // namespace

void paint_scatter(QPainter& painter, const Panel& panel, const Frame& frame, const Look& look,
                   const std::vector<bool>& selected) {
    if (panel.scatter.points.empty()) {
        return;
    }
    const std::vector<PointStyle> styles = point_styles(panel, frame, look);
    if (!panel.scatter.answers.empty()) {
        paint_answers(painter, panel, frame, look, styles.at(panel.scatter.keys.size() - 1), selected);
    }
    if (panel.scatter.points.size() <= (look.paper ? most_vector_points_on_paper : most_vector_points_on_screen)) {
        for_each_point(panel, frame, selected, styles.size() - 1, [&](std::size_t style, QPointF place) {
            painter.fillPath(styles[style].shape.translated(place), styles[style].colour);
        });
        return;
    }

    const double scale = look.paper ? 600.0 / paper_units_per_inch : painter.device()->devicePixelRatioF();
    // A border as wide as a marker's radius saves the loop from having to clip.
    const int reach = std::ceil(0.5 * look.em() * scale);
    QImage image(std::ceil(frame.area.width() * scale) + 2 * reach + 1,
                 std::ceil(frame.area.height() * scale) + 2 * reach + 1, QImage::Format_ARGB32_Premultiplied);
    image.fill(0);
    std::vector<Stamp> stamps(styles.size());
    std::ranges::transform(styles, stamps.begin(),
                           [&](const PointStyle& style) { return stamp_of(style, scale, reach, image.width()); });
    const int line_length = image.width();
    QRgb* const origin = reinterpret_cast<QRgb*>(image.scanLine(reach)) + reach;
    for_each_point(panel, frame, selected, styles.size() - 1, [&](std::size_t style, QPointF place) {
        const QPointF pixel = (place - frame.area.topLeft()) * scale;
        QRgb* const centre = origin + static_cast<int>(pixel.y()) * line_length + static_cast<int>(pixel.x());
        for (const auto& [offset, colour] : stamps[style]) {
            centre[offset] = over(colour, centre[offset]);
        }
    });
    painter.drawImage(QRectF(frame.area.topLeft() - QPointF(reach, reach) / scale, QSizeF(image.size()) / scale),
                      image);
}

} // namespace eigenscope::widgets
