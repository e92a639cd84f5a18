#pragma once

#include "widgets/plot/frame.hpp"

#include <QList>
#include <QPen>
#include <memory>

class QPainter;

namespace eigenscope::widgets {

/// The lines, bands and bars inside a frame. Points are in the units of the frame's limits and must be finite.
class SeriesLayer {
public:
    /// The share of a category's width that its bars fill.
    static constexpr double bar_width = 0.8;

    struct Bars {
        QColor colour;
        /// The top of the bar in each category.
        std::vector<double> tops;
    };

    virtual ~SeriesLayer() = default;
    virtual void add_line(const QList<QPointF>& points, const QPen& pen) = 0;
    virtual void add_band(const QList<QPointF>& lower, const QList<QPointF>& upper, const QColor& colour) = 0;
    /// The sets' bars stand side by side, and rise from `base`.
    virtual void add_bars(const std::vector<Bars>& sets, double base) = 0;
    /// Painting may be deferred until this is called.
    virtual void finish() = 0;
};

/// The project's one use of Qt Charts, which works on the GUI thread only.
std::unique_ptr<SeriesLayer> chart_layer(QPainter& painter, const Frame& frame);

/// Draws the same shapes with QPainter alone, for exports and for curves so long that a worker must paint them.
std::unique_ptr<SeriesLayer> path_layer(QPainter& painter, const Frame& frame);

} // namespace eigenscope::widgets
