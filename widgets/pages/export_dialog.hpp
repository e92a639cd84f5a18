#pragma once

#include "widgets/pages/view_state.hpp"

class QWidget;

namespace eigenscope::widgets {

/// Opens a dialog that previews a figure at its final size, and edits, saves and exports it. It does not block, and
/// shows the runs as they were when it opened. `zoomed` holds the panels with their on-screen limits, which are used
/// only if the user asks.
void open_export_dialog(const ViewState& state, const results::FigureSpec& spec, QWidget* parent,
                        const std::vector<results::PanelSpec>& zoomed = {});

} // namespace eigenscope::widgets
