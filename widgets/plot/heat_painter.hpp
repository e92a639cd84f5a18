#pragma once

#include "widgets/plot/frame.hpp"

class QPainter;

namespace eigenscope::widgets {

/// The cells, with their values if all of those fit.
void paint_heat_map(QPainter& painter, const Panel& panel, const Frame& frame, const Look& look);

/// Whether it hatches the clearly negative cells. It does on paper where the values do not fit, since grey cannot tell
/// pink from green.
bool is_hatched(const Panel& panel, const Frame& frame, const Look& look);

/// Hatches the same values on their colour bar, which is the key.
void hatch_colour_bar(QPainter& painter, const QRectF& bar, const ColourScale& scale, const Look& look);

} // namespace eigenscope::widgets
