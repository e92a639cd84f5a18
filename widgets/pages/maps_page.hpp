#pragma once

#include "widgets/pages/panel_page.hpp"
#include "widgets/views/map_view.hpp"

namespace eigenscope::widgets {

class ExamplesPane;

/// A grid of t-SNE or PCA maps over the table of their examples.
class MapsPage : public PanelPage {
public:
    explicit MapsPage(ViewState& state);

private:
    void add_map_controls();
    void add_selection_tools();
    void add_pane_controls();
    void follow_runs();
    void add_pane(const PanelRecipe& recipe);
    /// With the settings that all panes share.
    PanelRecipe with_shared(PanelRecipe recipe) const;
    void apply_shared();
    void pane_drawn();

    PanelRecipe shared_{.kind = "map", .quantity = "tsne"};
    MapView::Tool tool_ = MapView::Tool::lasso;
    Chooser* colouring_ = nullptr;
    QToolButton* cancel_ = nullptr;
    ExamplesPane* examples_;
    /// The panes follow the ticked runs until the user arranges them.
    bool arranged_ = false;
    Recipe layout_;
};

} // namespace eigenscope::widgets
