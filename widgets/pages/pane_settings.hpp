#pragma once

#include "widgets/pages/panel_card.hpp"

namespace eigenscope::widgets {

/// A button whose pop-up chooses a map's run, step, layer, split and pooling, and can remove the pane.
QToolButton* make_pane_settings(const ViewState& state, PanelCard& card, const std::function<void()>& on_edit,
                                const std::function<void()>& on_remove);

} // namespace eigenscope::widgets
