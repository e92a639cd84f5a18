#pragma once

#include "widgets/plot/look.hpp"

#include <QString>
#include <optional>

namespace eigenscope::widgets {

// Tooltips, as HTML in which the user's text is escaped.

/// The x of the panel's series that is nearest to this one.
std::optional<double> nearest_x(const Panel& panel, double x);
/// Every series' value at that x.
QString series_readout(const Panel& panel, double x, const Look& look);
QString cell_readout(const Panel& panel, std::size_t column, std::size_t row);
/// The example's text and label.
QString point_readout(const Panel& panel, std::size_t point);

} // namespace eigenscope::widgets
