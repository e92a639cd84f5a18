#include "widgets/plot/frame.hpp"

#include <QFontMetricsF>
#include <algorithm>
#include <cmath>
#include <limits>

namespace eigenscope::widgets {
namespace {

class Extent {
public:
    explicit Extent(const Axis& axis) : axis_(axis) {}

    void add(double value) {
        value = axis_.log ? std::log10(value) : value;
        if (std::isfinite(value)) {
            seen_ = {std::min(seen_.low, value), std::max(seen_.high, value)};
        }
    }

    Range range(double padding) const {
        Range result = seen_.low <= seen_.high ? seen_ : Range();
        if (!axis_.categories.empty()) {
            result = {-0.5, axis_.categories.size() - 0.5};
        } else if (result.size() > 1e-9 * std::abs(result.high)) {
            result = {result.low - padding * result.size(), result.high + padding * result.size()};
        } else {
            const double margin = result.high != 0 && !axis_.whole ? 0.1 * std::abs(result.high) : 1;
            result = {result.low - margin, result.high + margin};
        }
        const Range limited{limit(axis_.minimum, result.low), limit(axis_.maximum, result.high)};
        return limited.size() > 0 ? limited : result;
    }

private:
    double limit(const std::optional<double>& given, double otherwise) const {
        if (!given || (axis_.log && *given <= 0)) {
            return otherwise;
        }
        return axis_.log ? std::log10(*given) : *given;
    }

    const Axis& axis_;
    Range seen_{std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity()};
};

Limits data_limits(const Panel& panel) {
    Extent x(panel.x);
    Extent y(panel.y);
    for (const Series& series : panel.series) {
        for (std::size_t index = 0; index < series.x.size(); ++index) {
            x.add(series.x[index]);
            y.add(series.y[index]);
            if (panel.kind == PanelKind::trade_off) {
                const results::TradeOffPoint& point = series.trade_off.points[index];
                // The axis reaches 90% at least, so that a negligible loss looks negligible.
                std::ranges::for_each(std::array{point.x_low, point.x_high, 90.0}, [&](double end) { x.add(end); });
                std::ranges::for_each(std::array{point.y_low, point.y_high}, [&](double end) { y.add(end); });
            } else if (!series.spread.empty()) {
                y.add(series.y[index] + series.spread[index]);
                // A band that nears zero would stretch a log axis without end.
                y.add(panel.y.log ? series.y[index] : series.y[index] - series.spread[index]);
            }
        }
    }
    for (const Stop& stop : panel.stops) {
        x.add(stop.x);
    }
    for (const analysis::Map* map : {&panel.scatter.points, &panel.scatter.answers}) {
        for (const analysis::Point& point : *map) {
            x.add(point.x);
            y.add(point.y);
        }
    }
    if (panel.kind == PanelKind::bars) {
        y.add(0);
    }
    Limits limits{x.range(panel.kind == PanelKind::scatter || panel.kind == PanelKind::trade_off ? 0.05 : 0.02),
                  y.range(0.06)};
    if (panel.kind == PanelKind::bars && !panel.y.log && !panel.y.minimum && y.range(0).low == 0) {
        limits.y.low = 0;
    }
    if (panel.kind == PanelKind::bars && panel.x.categories.size() == 1) {
        // A single category would otherwise stretch its bars over the whole width.
        limits.x = {-0.9, 0.9};
    }
    return limits;
}

double widest_label(const std::vector<Tick>& ticks, const Look& look) {
    const QFontMetricsF metrics(look.font);
    double widest = 0;
    for (const Tick& tick : ticks) {
        widest = std::max(widest, metrics.horizontalAdvance(qt(tick.label)));
    }
    return widest;
}

void equalise_scales(Frame& frame) {
    const double per_unit =
        std::max(frame.limits.x.size() / frame.area.width(), frame.limits.y.size() / frame.area.height());
    const auto widened = [per_unit](Range range, double length) {
        const double middle = (range.low + range.high) / 2;
        return Range{middle - per_unit * length / 2, middle + per_unit * length / 2};
    };
    frame.limits = {widened(frame.limits.x, frame.area.width()), widened(frame.limits.y, frame.area.height())};
}

} // namespace

double Frame::position(double y) const {
    if (!log_y) {
        return y;
    }
    return y <= 0 ? limits.y.low : std::log10(y);
}

QPointF Frame::to_canvas(double x, double y) const {
    return {area.left() + (x - limits.x.low) / limits.x.size() * area.width(),
            area.bottom() - (y - limits.y.low) / limits.y.size() * area.height()};
}

QPointF Frame::from_canvas(QPointF point) const {
    return {limits.x.low + (point.x() - area.left()) / area.width() * limits.x.size(),
            limits.y.low + (area.bottom() - point.y()) / area.height() * limits.y.size()};
}

Frame frame_of(const Panel& panel, const QRectF& bounds, const Look& look, const std::optional<Limits>& zoom) {
    const double em = look.em();
    Frame frame{.area = bounds, .limits = zoom ? *zoom : data_limits(panel), .log_y = panel.y.log};
    const bool titled = look.paper && !panel.title.empty();
    const double title_room = look.two_line_titles ? 2.7 * em : 1.5 * em;
    frame.area.adjust(0, titled ? title_room : 0.5 * em,
                      panel.scale && look.colour_bars ? -colour_bar_room * em : -0.6 * em, 0);
    // t-SNE's coordinates mean nothing, so its axes have no labels and get no ticks.
    const bool bare = panel.kind == PanelKind::scatter && panel.x.label.empty();
    const bool named_bars = panel.kind == PanelKind::bars && !panel.x.whole;
    // A tall panel gets no more than 12 grid lines.
    const double line = panel.y.categories.empty() ? std::max(1.7 * em, frame.area.height() / 12) : 1.05 * em;
    if (bare) {
        frame.area.adjust(0.3 * em, 0, 0, -0.4 * em);
    } else {
        frame.area.adjust(0, 0, 0, (panel.x.label.empty() ? -1.6 : -2.7) * em - (named_bars ? 1.1 * em : 0));
        frame.y_ticks = ticks_of(panel.y, frame.limits.y, frame.area.height() / line);
        // A minimum width keeps the axes of neighbouring panels aligned.
        const double labels = std::max(widest_label(frame.y_ticks, look), (look.paper ? 1.5 : 2.4) * em);
        frame.area.adjust(labels + (panel.y.label.empty() ? 0.6 : 1.9) * em, 0, 0, 0);
    }
    frame.area.setSize(frame.area.size().expandedTo({em, em}));
    if (panel.kind == PanelKind::scatter) {
        equalise_scales(frame);
    }
    if (!bare) {
        const double spacing =
            panel.x.categories.empty() ? 3.2 * em : widest_label({{0, panel.x.categories.back()}}, look) + 0.8 * em;
        const int most = named_bars ? panel.x.categories.size() + 1 : frame.area.width() / spacing;
        frame.x_ticks = ticks_of(panel.x, frame.limits.x, most);
        frame.y_ticks = ticks_of(panel.y, frame.limits.y, frame.area.height() / line);
    }
    return frame;
}

} // namespace eigenscope::widgets
