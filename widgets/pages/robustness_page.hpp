#pragma once

#include "widgets/pages/page.hpp"
#include "widgets/pages/view_state.hpp"
#include "widgets/plot/background_work.hpp"

class QPushButton;
class QStackedWidget;

namespace eigenscope::widgets {

class ElidedLabel;

/// Is it the representation or the classifier? The tables, the maps of the challenge sets, and DirectProbe.
class RobustnessPage : public Page {
public:
    explicit RobustnessPage(ViewState& state);

    bool uses_timeline() const override { return false; }
    void turn_to(const results::View& view) override;
    void export_page() override;

private:
    void refresh();
    /// Runs the study again with `decouple = true`, which trains no finished encoder again.
    void decouple();

    ViewState& state_;
    QStackedWidget* panes_;
    ElidedLabel* hint_;
    QPushButton* decouple_;
    BackgroundWork staging_;
};

} // namespace eigenscope::widgets
