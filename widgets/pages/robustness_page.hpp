#pragma once

#include "widgets/pages/page.hpp"
#include "widgets/pages/view_state.hpp"
#include "widgets/plot/background_work.hpp"

class QPushButton;
class QStackedWidget;

namespace eigenscope::widgets {

class ElidedLabel;

/// Shows whether the representation or the classifier limits robustness, with tables, challenge-set maps and
/// DirectProbe.
class RobustnessPage : public Page {
public:
    explicit RobustnessPage(ViewState& state);

    bool uses_timeline() const override { return false; }
    void turn_to(const results::View& view) override;
    void export_page() override;

private:
    void refresh();
    /// Runs the study again with `decouple = true`. Finished encoders are not trained again.
    void decouple();

    ViewState& state_;
    QStackedWidget* panes_;
    ElidedLabel* hint_;
    QPushButton* decouple_;
    BackgroundWork staging_;
};

} // namespace eigenscope::widgets
