#pragma once

#include "widgets/pages/map_view.hpp"
#include "widgets/pages/panel_page.hpp"

namespace eigenscope::widgets {

class ExamplesPane;
class MapControls;
class TypedTextBar;

/// A grid of maps over the table of their examples.
class MapsPage : public PanelPage {
public:
    explicit MapsPage(ViewState& state);

private:
    void add_selection_tools();
    void add_pane_controls();
    void follow_runs();
    void add_pane(const results::PanelSpec& spec);
    void apply_shared();
    void pane_drawn();
    void remember() const;
    /// Restores the settings saved for this study and condition. Returns the panes, if the user had arranged them.
    results::FigureSpec recall(const results::RunSelection& selection);

    MapView::Tool tool_ = MapView::Tool::lasso;
    MapControls* controls_;
    QToolButton* cancel_ = nullptr;
    ExamplesPane* examples_;
    TypedTextBar* typed_;
    /// The panes follow the ticked runs until the user arranges them.
    bool arranged_ = false;
    results::FigureSpec layout_;
};

} // namespace eigenscope::widgets
