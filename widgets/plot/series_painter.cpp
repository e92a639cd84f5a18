#include "widgets/plot/series_painter.hpp"

#include "widgets/plot/series_layer.hpp"

#include <QPainter>
#include <QThread>
#include <algorithm>
#include <cmath>

namespace eigenscope::widgets {
namespace {

/// A curve with at most this many points plots snapshots or ranks, so each point gets a marker.
constexpr std::size_t most_marked_points = 24;

std::unique_ptr<SeriesLayer> layer_for(QPainter& painter, const Frame& frame, const Look& look) {
    return look.paper || !QThread::isMainThread() ? path_layer(painter, frame) : chart_layer(painter, frame);
}

QColor translucent(QColor colour, float opacity) {
    colour.setAlphaF(opacity);
    return colour;
}

/// The unbroken stretches of a curve in view. Qt Charts would silently draw a line across a gap.
std::vector<QList<QPointF>> stretches(const std::vector<double>& x, const std::vector<double>& y, const Frame& frame,
                                      const Look& look) {
    std::vector<QList<QPointF>> result(1);
    for (std::size_t index = 0; index < y.size(); ++index) {
        const bool in_view = x[std::min(index + 1, x.size() - 1)] >= frame.limits.x.low &&
                             x[index > 0 ? index - 1 : 0] <= frame.limits.x.high;
        if (in_view && std::isfinite(y[index])) {
            result.back().append({x[index], frame.position(y[index])});
        } else if (!result.back().isEmpty()) {
            result.emplace_back();
        }
    }
    std::erase_if(result, [](const QList<QPointF>& points) { return points.size() < 2; });
    for (QList<QPointF>& points : result) {
        points = look.paper ? points : thinned(points, 1.5 * frame.limits.x.size() / frame.area.width());
    }
    return result;
}

void add_spread(SeriesLayer& chart, const Series& series, const Frame& frame, const Look& look) {
    std::vector<double> low(series.spread.size());
    std::vector<double> high(series.spread.size());
    for (std::size_t index = 0; index < series.spread.size(); ++index) {
        low[index] = series.y[index] - series.spread[index];
        high[index] = series.y[index] + series.spread[index];
    }
    const auto lower = stretches(series.x, low, frame, look);
    const auto upper = stretches(series.x, high, frame, look);
    for (std::size_t index = 0; index < std::min(lower.size(), upper.size()); ++index) {
        chart.add_band(lower[index], upper[index], translucent(look.colour(series.key), 0.17F));
    }
}

void paint_marker(QPainter& painter, const Key& key, QPointF place, const Look& look) {
    painter.fillPath(marker_shape(key, 0.21 * look.em()).translated(place), look.colour(key));
}

/// An open triangle on the floor of a log axis stands for a value that is not positive.
void paint_floor_mark(QPainter& painter, const Key& key, QPointF place, const Look& look) {
    const double size = 0.3 * look.em();
    painter.setPen(QPen(look.colour(key), 0.08 * look.em()));
    painter.setBrush(look.background);
    painter.drawPolygon(QPolygonF{place, place + QPointF(-size, -1.7 * size), place + QPointF(size, -1.7 * size)});
}

void paint_point_marks(QPainter& painter, const Series& series, const Frame& frame, const Look& look) {
    double next_floor_mark = frame.area.left();
    for (std::size_t index = 0; index < series.y.size(); ++index) {
        const QPointF place = frame.to_canvas(series.x[index], frame.position(series.y[index]));
        const bool alone = (index == 0 || !std::isfinite(series.y[index - 1])) &&
                           (index + 1 == series.y.size() || !std::isfinite(series.y[index + 1]));
        if (frame.log_y && series.y[index] <= 0) {
            if (place.x() >= next_floor_mark) {
                paint_floor_mark(painter, series.key, place, look);
                next_floor_mark = place.x() + 2 * look.em();
            }
        } else if (std::isfinite(series.y[index]) && !series.is_level &&
                   (alone || series.y.size() <= most_marked_points)) {
            paint_marker(painter, series.key, place, look);
        }
    }
}

/// Paints a dotted line with a cross or a triangle on top. `turn` stacks the marks that share a step.
void paint_stop(QPainter& painter, const Stop& stop, int turn, const Frame& frame, const Look& look) {
    const double size = 0.3 * look.em();
    const QPointF foot = frame.to_canvas(stop.x, frame.limits.y.low);
    const QPointF cross(foot.x(), frame.area.top() + size * (1 + 3 * turn));
    painter.setPen(QPen(look.colour(stop.key), 0.08 * look.em(), Qt::DotLine));
    painter.drawLine(foot, cross);
    if (stop.is_best) {
        QPainterPath triangle;
        triangle.addPolygon({cross - QPointF(size, size), cross + QPointF(size, -size), cross + QPointF(0, size)});
        painter.fillPath(triangle, look.colour(stop.key));
        return;
    }
    painter.setPen(QPen(look.colour(stop.key), 0.16 * look.em(), Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(cross - QPointF(size, size), cross + QPointF(size, size));
    painter.drawLine(cross - QPointF(size, -size), cross + QPointF(size, -size));
}

/// `width` is the width of one bar, in canvas units.
void paint_bar_marks(QPainter& painter, const Series& series, double offset, double width, const Frame& frame,
                     const Look& look) {
    for (std::size_t index = 0; index < series.y.size(); ++index) {
        const double y = series.y[index];
        const auto place = [&](double value) {
            return frame.to_canvas(series.x[index] + offset, frame.position(value));
        };
        if (frame.log_y && y <= 0) {
            paint_floor_mark(painter, series.key, place(y), look);
        } else if (look.paper && std::isfinite(y) && width > 0.55 * look.em()) {
            // The legend's marker identifies the bar in greyscale. It is drawn beyond a bar that is too short for it.
            const QPointF foot(place(y).x(), std::clamp(place(0).y(), frame.area.top(), frame.area.bottom()));
            const bool fits = std::abs(foot.y() - place(y).y()) > look.em();
            const QPointF inward(0, (place(y).y() <= foot.y() ? -0.5 : 0.5) * look.em());
            painter.fillPath(marker_shape(series.key, 0.2 * look.em()).translated((fits ? foot : place(y)) + inward),
                             fits ? look.background : look.colour(series.key));
        }
        if (!series.spread.empty() && std::isfinite(y + series.spread[index])) {
            const QPointF cap(std::min(0.2 * look.em(), width / 4), 0);
            const QLineF whisker(place(y - series.spread[index]), place(y + series.spread[index]));
            painter.setPen(QPen(look.ink, 0.07 * look.em()));
            painter.drawLines(
                {whisker, {whisker.p1() - cap, whisker.p1() + cap}, {whisker.p2() - cap, whisker.p2() + cap}});
        }
    }
}

} // namespace

QList<QPointF> thinned(const QList<QPointF>& points, double width) {
    QList<QPointF> kept;
    for (auto first = points.begin(); first != points.end();) {
        const auto last =
            std::find_if(first + 1, points.end(), [&](QPointF at) { return at.x() > first->x() + width; });
        const auto [lowest, highest] = std::ranges::minmax_element(first, last, {}, &QPointF::y);
        for (auto point = first; point != last; ++point) {
            if (point == lowest || point == highest || point == points.begin() || point + 1 == points.end()) {
                kept.append(*point);
            }
        }
        first = last;
    }
    return kept;
}

void paint_curves(QPainter& painter, const Panel& panel, const Frame& frame, const Look& look) {
    const auto chart = layer_for(painter, frame, look);
    for (const Series& series : panel.series) {
        add_spread(*chart, series, frame, look);
        if (std::ranges::none_of(series.spread, [](double spread) { return std::isfinite(spread); })) {
            for (const auto& points : stretches(series.x, series.raw, frame, look)) {
                chart->add_line(points, QPen(translucent(look.colour(series.key), 0.25F), 0.07 * look.em()));
            }
        }
    }
    for (const Series& series : panel.series) {
        for (const auto& points : stretches(series.x, series.y, frame, look)) {
            chart->add_line(points, look.pen(series.key));
        }
    }
    chart->finish();
    for (const Series& series : panel.series) {
        paint_point_marks(painter, series, frame, look);
    }
    for (auto stop = panel.stops.begin(); stop != panel.stops.end(); ++stop) {
        paint_stop(painter, *stop, std::ranges::count(panel.stops.begin(), stop, stop->x, &Stop::x), frame, look);
    }
}

void paint_bars(QPainter& painter, const Panel& panel, const Frame& frame, const Look& look) {
    const double base = frame.position(0);
    std::vector<SeriesLayer::Bars> sets;
    for (const Series& series : panel.series) {
        sets.push_back({look.colour(series.key), std::vector(panel.x.categories.size(), base)});
        for (std::size_t index = 0; index < series.y.size(); ++index) {
            sets.back().tops.at(series.x[index]) =
                std::isfinite(series.y[index]) ? frame.position(series.y[index]) : base;
        }
    }
    const auto chart = layer_for(painter, frame, look);
    chart->add_bars(sets, base);
    chart->finish();
    const double width = SeriesLayer::bar_width / sets.size() * frame.area.width() / frame.limits.x.size();
    for (std::size_t set = 0; set < sets.size(); ++set) {
        const double offset = SeriesLayer::bar_width * ((set + 0.5) / sets.size() - 0.5);
        paint_bar_marks(painter, panel.series[set], offset, width, frame, look);
    }
}

} // namespace eigenscope::widgets
