#pragma once

#include "widgets/plot/frame.hpp"

class QPainter;

namespace eigenscope::widgets {

/// Paints the cells, and prints their values if every value fits.
void paint_heat_map(QPainter& painter, const Panel& panel, const Frame& frame, const Look& look);

/// Whether clearly negative cells are hatched. They are hatched in an exported figure whose values do not fit in the
/// cells, since pink and green look alike in greyscale.
bool is_hatched(const Panel& panel, const Frame& frame, const Look& look);

/// Hatches the same range of values on the colour bar, as a key to the hatching.
void hatch_colour_bar(QPainter& painter, const QRectF& bar, const ColourScale& scale, const Look& look);

} // namespace eigenscope::widgets
