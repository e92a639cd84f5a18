#pragma once

#include "widgets/pages/map_view.hpp"
#include "widgets/pages/panel_page.hpp"

namespace eigenscope::widgets {

class ExamplesPane;
class MapControls;
class MapInspector;

/// The maps before and after fine-tuning, or a grid of maps, over the table of their examples.
class MapsPage : public PanelPage {
public:
    explicit MapsPage(ViewState& state);

    void turn_to(const results::View& view) override;

private:
    void add_selection_tools();
    void add_pane_controls();
    /// Offers the methods, and returns the panes that the page has unless the user arranges them.
    results::FigureSpec usual_layout();
    void reset_panes();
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
    MapInspector* inspector_;
    Chooser* after_;
    QToolButton* grid_ = nullptr;
    /// The run to show beside the pre-trained model, once the user has picked one.
    std::string picked_run_;
    /// The panes follow the ticked runs until the user arranges them.
    bool arranged_ = false;
    results::FigureSpec layout_;
};

} // namespace eigenscope::widgets
