#include "widgets/plot/map_texts.hpp"

#include "core/analysis/projection/picking.hpp"

#include <QFontMetricsF>
#include <QPainter>
#include <algorithm>

namespace eigenscope::widgets {

namespace {

/// A level is shown once its bandwidth takes this many ems of a label, at which most of its labels fit side by side.
constexpr double least_bandwidth_ems = 1;

QFont map_font(const Look& look, bool names_a_region) {
    QFont font = look.font;
    font.setPixelSize(std::lround(look.em() * (look.paper ? 0.8 : names_a_region ? 1 : 0.92)));
    font.setWeight(names_a_region && !look.paper ? QFont::DemiBold : QFont::Normal);
    return font;
}

void add_unless_overlapping(std::vector<MapText>& placed, MapText text, double gap) {
    const QRectF room = text.box.adjusted(-gap, -gap, gap, gap);
    if (std::ranges::none_of(placed, [&](const MapText& other) { return other.box.intersects(room); })) {
        placed.push_back(std::move(text));
    }
}

QRectF box_around(const QString& text, QPointF middle, const QFontMetricsF& metrics, const Frame& frame) {
    QRectF box({}, metrics.size(0, text) + QSizeF(metrics.height() / 2, 0));
    box.moveCenter(middle);
    // A text whose place is in view is moved wholly into it.
    if (const QRectF& area = frame.area; area.contains(middle)) {
        box.moveTo(std::max(area.left(), std::min(box.left(), area.right() - box.width())),
                   std::max(area.top(), std::min(box.top(), area.bottom() - box.height())));
    }
    return box;
}

std::vector<MapText> example_texts(const Scatter& scatter, const std::vector<std::size_t>& points, const Frame& frame,
                                   const Look& look) {
    const QFontMetricsF metrics(map_font(look, false));
    std::vector<MapText> placed;
    for (const std::size_t point : points) {
        const QString text = metrics.elidedText(
            qt(scatter.rows->at(scatter.examples[point]).text).left(200).simplified(), Qt::ElideRight, 20 * look.em());
        const QPointF below = frame.to_canvas(scatter.points[point].x, scatter.points[point].y) + QPointF(0, look.em());
        if (!text.isEmpty()) {
            add_unless_overlapping(placed, {box_around(text, below, metrics, frame), text}, 0);
        }
    }
    return placed;
}

/// A wide label takes two lines, and a small pane has room for only its first words.
QString label_lines(const results::RegionLabel& region, const QFontMetricsF& metrics, const Frame& frame,
                    const Look& look) {
    if (region.text != region.words) {
        return qt(region.text);
    }
    QStringList words = qt(region.text).split(", ");
    if (std::min(frame.area.width(), frame.area.height()) < 18 * look.em()) {
        return words.mid(0, 2).join('\n');
    }
    const QString last = words.takeLast();
    return words.isEmpty()
               ? last
               : words.join(", ") + (metrics.horizontalAdvance(qt(region.text)) > 8 * look.em() ? ",\n" : ", ") + last;
}

} // namespace

std::vector<MapText> map_texts(const Scatter& scatter, const Frame& frame, const Look& look) {
    const auto [x, y] = frame.limits;
    const auto room = static_cast<std::size_t>(frame.area.width() * frame.area.height() / (30 * look.em() * look.em()));
    // An export never shows a text, since it may go to people who must not read it.
    if (const auto few = look.paper ? std::nullopt
                                    : analysis::points_within(scatter.points, {float(x.low), float(y.low)},
                                                              {float(x.high), float(y.high)}, room);
        few && 2 * few->size() < scatter.points.size() && scatter.rows) {
        return example_texts(scatter, *few, frame, look);
    }
    const double least_bandwidth = least_bandwidth_ems * map_font(look, true).pixelSize();
    float bandwidth = scatter.regions.empty() ? 0 : scatter.regions.front().bandwidth;
    for (const results::RegionLabel& region : scatter.regions) {
        bandwidth = region.bandwidth * frame.area.width() / x.size() >= least_bandwidth ? region.bandwidth : bandwidth;
    }
    const QFontMetricsF metrics(map_font(look, true));
    std::vector<MapText> placed;
    // Labels out of view take part too, so that panning changes none.
    for (const results::RegionLabel& region : scatter.regions) {
        if (region.bandwidth == bandwidth && !region.text.empty()) {
            const QString text = label_lines(region, metrics, frame, look);
            add_unless_overlapping(
                placed,
                {box_around(text, frame.to_canvas(region.place.x, region.place.y), metrics, frame), text, &region},
                0.25 * look.em());
        }
    }
    std::erase_if(placed, [&](const MapText& own) { return !frame.area.contains(own.box.center()); });
    return placed;
}

void paint_map_texts(QPainter& painter, const Scatter& scatter, const Frame& frame, const Look& look) {
    QColor veil = look.background;
    veil.setAlphaF(0.72F);
    for (const auto& [box, text, region] : map_texts(scatter, frame, look)) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(veil);
        painter.drawRoundedRect(box, 0.3 * look.em(), 0.3 * look.em());
        painter.setPen(look.ink);
        painter.setFont(map_font(look, region != nullptr));
        painter.drawText(box, Qt::AlignCenter | Qt::TextDontClip, text);
    }
}

void paint_contours(QPainter& painter, const Scatter& scatter, const Frame& frame, const Look& look) {
    QColor ink = look.muted;
    ink.setAlphaF(0.4F);
    // Qt draws a line of one pixel far sooner than a wider one.
    painter.setPen(QPen(ink, look.paper ? 0.04 * look.em() : 0));
    painter.setBrush(Qt::NoBrush);
    for (const analysis::Map& contour : scatter.contours) {
        QPolygonF line;
        for (const auto [x, y] : contour) {
            line << frame.to_canvas(x, y);
        }
        painter.drawPolygon(line);
    }
}

} // namespace eigenscope::widgets
