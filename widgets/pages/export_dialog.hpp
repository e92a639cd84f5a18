#pragma once

#include "widgets/pages/view_state.hpp"

class QWidget;

namespace eigenscope::widgets {

/// Previews a figure at its final size, lets its recipe be edited and saved, and exports it. Does not block. The runs
/// are as they stood when it opened. `zoomed` has the panels with the limits that they have on the screen, which are
/// taken only if the user asks.
void open_export_dialog(const ViewState& state, const results::FigureSpec& spec, QWidget* parent,
                        const std::vector<results::PanelSpec>& zoomed = {});

} // namespace eigenscope::widgets
