#pragma once

#include "widgets/plot/frame.hpp"

class QPainter;

namespace eigenscope::widgets {

void paint_curves(QPainter& painter, const Panel& panel, const Frame& frame, const Look& look);
void paint_bars(QPainter& painter, const Panel& panel, const Frame& frame, const Look& look);

/// Keeps both ends, and the lowest and highest point in each x interval of this width, so that spikes survive.
QList<QPointF> thinned(const QList<QPointF>& points, double width);

} // namespace eigenscope::widgets
