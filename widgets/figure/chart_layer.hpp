#pragma once

#include "widgets/figure/frame.hpp"

#include <memory>

class QAbstractSeries;
class QChart;
class QGraphicsScene;
class QPainter;

namespace eigenscope::widgets {

/// The project's one use of Qt Charts: the lines, bands and bars inside a frame. Points are in the units of the
/// frame's limits and must be finite. For the GUI thread only.
class ChartLayer {
public:
    /// The share of a category's width that its bars fill.
    static constexpr double bar_width = 0.8;

    struct Bars {
        QColor colour;
        /// For each category.
        std::vector<double> tops;
    };

    explicit ChartLayer(const Frame& frame);
    ~ChartLayer();

    void add_line(const QList<QPointF>& points, const QPen& pen);
    void add_band(const QList<QPointF>& lower, const QList<QPointF>& upper, const QColor& colour);
    /// Side by side, rising from `base`.
    void add_bars(const std::vector<Bars>& sets, double base);
    void paint(QPainter& painter);

private:
    void add(QAbstractSeries* series, double base = 0);

    const Frame& frame_;
    std::unique_ptr<QGraphicsScene> scene_;
    QChart* chart_;
};

} // namespace eigenscope::widgets
