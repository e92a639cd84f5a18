#pragma once

#include "core/results/display/figure.hpp"

// The types that describe a figure, which every painter and view uses.
namespace eigenscope::widgets {

using results::Axis;
using results::ColourScale;
using results::Figure;
using results::Key;
using results::Panel;
using results::PanelKind;
using results::Scatter;
using results::Series;
using results::Stop;

} // namespace eigenscope::widgets
