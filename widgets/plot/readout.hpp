#pragma once

#include "widgets/plot/look.hpp"

#include <QString>
#include <optional>

namespace eigenscope::widgets {

// The readouts below are tooltips in HTML, with the user's text escaped.

/// The x value in the panel's series that is nearest to `x`.
std::optional<double> nearest_x(const Panel& panel, double x);
/// Lists every series' value at `x`.
QString series_readout(const Panel& panel, double x, const Look& look);
QString cell_readout(const Panel& panel, std::size_t column, std::size_t row);
/// A method's or a mix's place in a trade-off panel.
QString trade_off_readout(const Panel& panel, const Series& series, std::size_t point);
/// The example's text and label.
QString point_readout(const Panel& panel, std::size_t point);

} // namespace eigenscope::widgets
