#pragma once

#include "widgets/pages/panel_page.hpp"

class QProgressBar;
class QPushButton;

namespace eigenscope::widgets {

class ResultTable;

/// Runs DirectProbe on all rows of a chosen run and split, at the run's last snapshot.
class DirectProbePane : public PanelPage {
public:
    explicit DirectProbePane(ViewState& state);

private:
    /// A map of the current choice, coloured by label. Its `run` is empty if no run with a snapshot is chosen.
    results::PanelSpec chosen() const;
    void follow_choice();
    void start();
    void show_idle(const QString& message);

    Chooser* run_;
    Chooser* split_;
    Chooser* pooling_;
    QPushButton* button_;
    QProgressBar* bar_;
    ElidedLabel* status_ = new ElidedLabel("muted");
    ResultTable* table_;
    BackgroundWork work_;
    /// The choice that the card, the table and any work in progress belong to.
    results::PanelSpec shown_;
};

} // namespace eigenscope::widgets
