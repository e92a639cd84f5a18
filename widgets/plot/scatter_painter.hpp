#pragma once

#include "widgets/plot/frame.hpp"

#include <vector>

class QPainter;

namespace eigenscope::widgets {

/// `selected` has one flag per example. Unless it is empty, the unselected points are faded. A dense scatter plot is
/// drawn as a raster image, at 600 dpi on paper.
void paint_scatter(QPainter& painter, const Panel& panel, const Frame& frame, const Look& look,
                   const std::vector<bool>& selected);

} // namespace eigenscope::widgets
