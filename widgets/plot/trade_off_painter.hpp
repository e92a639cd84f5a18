#pragma once

#include "widgets/plot/frame.hpp"

class QPainter;

namespace eigenscope::widgets {

void paint_trade_off(QPainter& painter, const Panel& panel, const Frame& frame, const Look& look);

/// The indices of the series and of the point of a method or a path that is nearest to `place` on the canvas, if one is
/// within reach.
std::optional<QPoint> trade_off_point_at(const Panel& panel, const Frame& frame, QPointF place, double reach);

} // namespace eigenscope::widgets
