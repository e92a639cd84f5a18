#pragma once

#include "widgets/pages/panel_page.hpp"

namespace eigenscope::widgets {

/// Heat maps of one measure by layer and step, for two runs and their difference, and the spectrum of a chosen cell.
/// Models that are only compared have no steps, and get curves over the layers instead.
class LayersPage : public PanelPage {
public:
    explicit LayersPage(ViewState& state);

    void turn_to(const results::View& view) override;

protected:
    /// Suggests [MEAN], which shows collapse in every layer. A low layer's [CLS] is nearly one vector for all rows.
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void add_spectrum_controls();
    void offer_runs(const std::string& first, const std::string& second);
    void add_cards();
    void follow_runs();
    void apply();
    void open_cell(const PanelCard& card, const Panel& panel, QPointF cell);
    void mark_cell();

    Chooser* measure_;
    Chooser* scaling_;
    Chooser* seeds_;
    QLabel* reading_ = make_label({}, "muted");
    Chooser* first_run_;
    Chooser* second_run_;
    /// Until the user picks runs, the page compares runs from the first two groups that are shown.
    bool runs_picked_ = false;
    bool shows_profiles_ = false;
    /// The layer of the finding that the page was opened for, whose values set the colours.
    int claimed_layer_ = results::top_layer;
    QWidget* heat_controls_ = new QWidget;
    results::PanelSpec spectrum_{.kind = "spectrum", .log = true};
};

} // namespace eigenscope::widgets
