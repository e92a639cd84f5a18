#pragma once

#include "widgets/plot/frame.hpp"

#include <vector>

class QPainter;

namespace eigenscope::widgets {

/// Paints the axes, data and colour bar, or else the panel's message. `frame` must have been made for `bounds`.
/// `selected` applies only to a scatter plot.
void paint_panel(QPainter& painter, const Panel& panel, const QRectF& bounds, const Frame& frame, const Look& look,
                 const std::vector<bool>& selected = {});

/// Paints the panels in a grid under one shared legend.
void paint_figure(QPainter& painter, const Figure& figure, const QRectF& bounds, const Look& look);

} // namespace eigenscope::widgets
