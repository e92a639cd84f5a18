#pragma once

#include "widgets/pages/view_state.hpp"

class QWidget;

namespace eigenscope::widgets {

/// Offers to export the model at one point of a path of the trade-off panel. It does not block.
void open_mix_dialog(const ViewState& state, const Panel& panel, const Series& path, std::size_t point,
                     QWidget* parent);

} // namespace eigenscope::widgets
