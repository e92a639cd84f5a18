#pragma once

#include "widgets/plot/look.hpp"
#include "widgets/plot/ticks.hpp"

#include <QRectF>
#include <optional>
#include <vector>

namespace eigenscope::widgets {

struct Limits {
    Range x;
    Range y;
};

/// Where a panel's data lie on the canvas.
struct Frame {
    QRectF area;
    Limits limits;
    bool log_y = false;
    std::vector<Tick> x_ticks;
    std::vector<Tick> y_ticks;

    /// Converts a y value to the units of `limits`. On a log axis, a value of 0 or less goes to the lower limit.
    double position(double y) const;
    /// These two convert between canvas coordinates and the units of `limits`.
    QPointF to_canvas(double x, double y) const;
    QPointF from_canvas(QPointF point) const;
};

/// The width of a colour bar with its labels, in ems.
inline constexpr double colour_bar_room = 5.4;

/// Leaves room in `bounds` for the title, the axes and a colour bar. A scatter gets the same scale on both axes.
Frame frame_of(const Panel& panel, const QRectF& bounds, const Look& look, const std::optional<Limits>& zoom = {});

} // namespace eigenscope::widgets
