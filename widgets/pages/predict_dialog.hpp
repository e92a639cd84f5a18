#pragma once

#include "widgets/pages/view_state.hpp"

class QWidget;

namespace eigenscope::widgets {

/// Asks for a run and a file, and saves what `eigenscope predict` prints for them.
void open_predict_dialog(const ViewState& state, QWidget* parent);

} // namespace eigenscope::widgets
