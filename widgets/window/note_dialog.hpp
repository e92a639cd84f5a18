#pragma once

#include "widgets/window/run_control.hpp"

namespace eigenscope::widgets {

/// Edits the tags that the chosen runs share, and their note if they all have the same note.
void open_note_dialog(const ViewState& state, RunControl& control, QWidget* parent);

} // namespace eigenscope::widgets
