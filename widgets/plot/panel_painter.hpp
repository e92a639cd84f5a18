#pragma once

#include "widgets/plot/frame.hpp"

#include <vector>

class QPainter;

namespace eigenscope::widgets {

/// Axes, data and colour bar, or else the panel's message. `frame` is for these bounds; `selected` is a scatter's.
void paint_panel(QPainter& painter, const Panel& panel, const QRectF& bounds, const Frame& frame, const Look& look,
                 const std::vector<bool>& selected = {});

/// The panels in a grid under one shared legend.
void paint_figure(QPainter& painter, const Figure& figure, const QRectF& bounds, const Look& look);

} // namespace eigenscope::widgets
