#pragma once

#include "widgets/pages/panel_page.hpp"

namespace eigenscope::widgets {

/// Live curves and the spectrum. Each card's heading chooses what it shows.
class TrainingPage : public PanelPage {
public:
    explicit TrainingPage(ViewState& state);

private:
    void add_chosen_card(const std::string& key);
    /// Offers the retention tasks of the runs that are now shown.
    void follow_runs();
    results::PanelSpec spec_for(const std::string& key) const;

    double smoothing_ = 0.6;
    int layer_ = results::top_layer;
    std::vector<Chooser*> headings_;
    /// What the user chose for each card. A card shows something else while the runs lack the chosen retention task.
    QStringList choices_;
    /// The setting in which `choices_` is remembered.
    QString setting_;
};

} // namespace eigenscope::widgets
