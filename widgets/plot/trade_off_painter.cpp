#include "widgets/plot/trade_off_painter.hpp"

#include <QFontMetricsF>
#include <QPainter>
#include <algorithm>
#include <cmath>

namespace eigenscope::widgets {
namespace {

using TradeOffKind = results::TradeOffRole::Kind;

QColor with_opacity(QColor colour, float opacity) {
    colour.setAlphaF(opacity);
    return colour;
}

QPointF place_of(const Series& series, std::size_t point, const Frame& frame) {
    return frame.to_canvas(series.x[point], frame.position(series.y[point]));
}

/// Writes labels beside points. A label is left out if it would cover a point, a bar or another label.
class PointLabels {
public:
    PointLabels(QPainter& painter, const QRectF& area) : painter_(painter), area_(area) {}

    void keep_clear(const QRectF& box) { taken_.push_back(box); }

    /// A label with a `ground` is never left out. It is written on that colour, over whatever is in its way.
    void write(const QString& text, QPointF point, double gap, const QFont& font, const QColor& colour,
               const std::optional<QColor>& ground = {}) {
        const QSizeF size = QFontMetricsF(font).size(Qt::TextSingleLine, text);
        std::vector<QRectF> boxes;
        for (const auto& [right, up] : {std::pair(false, true), {true, true}, {false, false}, {true, false}}) {
            const QRectF box(point + QPointF(right ? gap : -gap - size.width(), up ? -gap - size.height() : gap), size);
            if (area_.contains(box)) {
                boxes.push_back(box);
            }
        }
        auto chosen = std::ranges::find_if(boxes, [&](const QRectF& box) {
            return std::ranges::none_of(taken_, [&](const QRectF& own) { return own.intersects(box); });
        });
        if (chosen == boxes.end() && ground && !boxes.empty()) {
            chosen = boxes.begin();
            painter_.fillRect(*chosen, *ground);
        }
        if (chosen != boxes.end()) {
            painter_.setFont(font);
            painter_.setPen(colour);
            painter_.drawText(*chosen, Qt::AlignCenter | Qt::TextDontClip | Qt::TextSingleLine, text);
            taken_.push_back(*chosen);
        }
    }

private:
    QPainter& painter_;
    QRectF area_;
    std::vector<QRectF> taken_;
};

QRectF box_around(QPointF point, double half_width, double half_height) {
    return {point - QPointF(half_width, half_height), point + QPointF(half_width, half_height)};
}

/// The front is a staircase, and everything on its shaded side is beaten on both axes by one of its methods.
void paint_front(QPainter& painter, const Panel& panel, const Series& front, const Frame& frame, const Look& look) {
    const double worst = panel.y.lower_is_better ? frame.area.top() : frame.area.bottom();
    QPolygonF stairs{{frame.area.left(), place_of(front, 0, frame).y()}};
    for (std::size_t point = 0; point < front.x.size(); ++point) {
        const QPointF corner = place_of(front, point, frame);
        stairs << corner
               << QPointF(corner.x(), point + 1 < front.x.size() ? place_of(front, point + 1, frame).y() : worst);
    }
    painter.setPen(Qt::NoPen);
    painter.setBrush(with_opacity(look.muted, 0.08F));
    painter.drawPolygon(QPolygonF(stairs) << QPointF(frame.area.left(), worst));
    painter.setPen(look.pen(front.key));
    painter.drawPolyline(stairs);
}

void paint_path(QPainter& painter, const Series& path, const Frame& frame, const Look& look, PointLabels& labels) {
    const QColor colour = look.colour(path.key);
    QPolygonF line;
    for (std::size_t point = 0; point < path.x.size(); ++point) {
        line << place_of(path, point, frame);
    }
    painter.setPen(QPen(with_opacity(colour, 0.7F), 0.08 * look.em()));
    painter.drawPolyline(line);
    for (const QPointF& place : line) {
        painter.fillPath(marker_shape(path.key, 0.19 * look.em()).translated(place), colour);
        labels.keep_clear(box_around(place, 0.15 * look.em(), 0.15 * look.em()));
    }
}

void paint_intervals(QPainter& painter, const Series& method, const Frame& frame, const Look& look,
                     PointLabels& labels) {
    const results::TradeOffPoint& point = method.trade_off.points.front();
    const double cap = 0.22 * look.em();
    painter.setPen(QPen(with_opacity(look.colour(method.key), 0.75F), 0.09 * look.em()));
    const auto paint = [&](QPointF from, QPointF to, QPointF across) {
        if (std::isfinite(from.x() + from.y() + to.x() + to.y())) {
            painter.drawLines({QLineF(from, to), {from - across, from + across}, {to - across, to + across}});
            labels.keep_clear(QRectF(from - across, to + across).normalized());
        }
    };
    const double y = frame.position(method.y.front());
    paint(frame.to_canvas(point.x_low, y), frame.to_canvas(point.x_high, y), {0, cap});
    paint(frame.to_canvas(method.x.front(), frame.position(point.y_low)),
          frame.to_canvas(method.x.front(), frame.position(point.y_high)), {cap, 0});
}

void paint_method(QPainter& painter, const Series& method, const Frame& frame, const Look& look, PointLabels& labels) {
    const QPointF place = place_of(method, 0, frame);
    const QColor colour = look.colour(method.key);
    const double em = look.em();
    if (method.trade_off.kind == TradeOffKind::advised) {
        painter.setPen(QPen(look.ink, 0.09 * em));
        painter.setBrush(Qt::NoBrush);
        painter.drawEllipse(place, 0.72 * em, 0.72 * em);
    }
    painter.setPen(QPen(colour, 0.1 * em));
    painter.setBrush(method.trade_off.kind == TradeOffKind::failed ? look.background : colour);
    painter.drawPath(marker_shape(method.key, 0.32 * em).translated(place));
    labels.keep_clear(box_around(place, 0.4 * em, 0.4 * em));
}

void label_points(const Panel& panel, const Frame& frame, const Look& look, PointLabels& labels) {
    QFont bold = look.font;
    bold.setBold(true);
    for (const Series& series : panel.series) {
        if (series.trade_off.kind == TradeOffKind::advised) {
            labels.write(qt(series.key.label), place_of(series, 0, frame), 0.55 * look.em(), bold, look.ink,
                         with_opacity(look.background, 0.85F));
        }
    }
    for (const Series& series : panel.series) {
        if (series.trade_off.is_method() && series.trade_off.kind != TradeOffKind::advised) {
            labels.write(qt(series.key.label) + (series.trade_off.kind == TradeOffKind::failed ? " (failed)" : ""),
                         place_of(series, 0, frame), 0.55 * look.em(), look.font, look.ink);
        }
    }
    QFont small = look.font;
    small.setPixelSize(std::lround(0.85 * look.em()));
    std::vector<Key> labelled;
    for (const Series& series : panel.series) {
        // The paths of one method's seeds lie close together, so only the first is labelled.
        if (series.trade_off.kind == TradeOffKind::path && std::ranges::count(labelled, series.key) == 0) {
            labelled.push_back(series.key);
            for (std::size_t point = 0; point < series.x.size(); ++point) {
                labels.write(QString::number(series.trade_off.points[point].mix, 'g', 2),
                             place_of(series, point, frame), 0.2 * look.em(), small, look.muted);
            }
        }
    }
}

} // namespace

void paint_trade_off(QPainter& painter, const Panel& panel, const Frame& frame, const Look& look) {
    PointLabels labels(painter, frame.area);
    for (const Series& series : panel.series) {
        if (series.trade_off.kind == TradeOffKind::front) {
            paint_front(painter, panel, series, frame, look);
        } else if (series.trade_off.kind == TradeOffKind::pretrained) {
            const double x = frame.to_canvas(series.x.front(), 0).x();
            painter.setPen(look.pen(series.key));
            painter.drawLine(QPointF(x, frame.area.top()), QPointF(x, frame.area.bottom()));
            labels.keep_clear({x - 1, frame.area.top(), 2, frame.area.height()});
            if (const double y = frame.to_canvas(0, series.y.front()).y(); !std::isnan(series.y.front())) {
                painter.drawLine(QPointF(frame.area.left(), y), QPointF(frame.area.right(), y));
                labels.keep_clear({frame.area.left(), y - 1, frame.area.width(), 2});
            }
        }
    }
    for (const Series& series : panel.series) {
        if (series.trade_off.kind == TradeOffKind::path) {
            paint_path(painter, series, frame, look, labels);
        } else if (series.trade_off.is_method()) {
            paint_intervals(painter, series, frame, look, labels);
        }
    }
    for (const Series& series : panel.series) {
        if (series.trade_off.is_method()) {
            paint_method(painter, series, frame, look, labels);
        }
    }
    label_points(panel, frame, look, labels);
}

std::optional<QPoint> trade_off_point_at(const Panel& panel, const Frame& frame, QPointF place, double reach) {
    std::optional<QPoint> nearest;
    for (int index = 0; index < std::ssize(panel.series); ++index) {
        const Series& series = panel.series[index];
        if (!series.trade_off.is_method() && series.trade_off.kind != TradeOffKind::path) {
            continue;
        }
        for (int point = 0; point < std::ssize(series.x); ++point) {
            // A path follows its method, and wins a tie because it can be exported.
            if (const double distance = QLineF(place, place_of(series, point, frame)).length(); distance <= reach) {
                reach = distance;
                nearest = QPoint(index, point);
            }
        }
    }
    return nearest;
}

} // namespace eigenscope::widgets
