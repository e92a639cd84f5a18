#pragma once

#include "widgets/plot/frame.hpp"

#include <vector>

class QPainter;

namespace eigenscope::widgets {

/// `selected` is by example; unless it is empty, the other points fade. A dense scatter is stamped into an image, on
/// paper at 600 dpi.
void paint_scatter(QPainter& painter, const Panel& panel, const Frame& frame, const Look& look,
                   const std::vector<bool>& selected);

} // namespace eigenscope::widgets
