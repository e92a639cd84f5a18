#pragma once

#include "widgets/pages/view_state.hpp"
#include "widgets/plot/background_work.hpp"
#include "widgets/plot/controls.hpp"
#include "widgets/plot/panel_view.hpp"

#include <QFrame>

class QHBoxLayout;

namespace eigenscope::widgets {

/// A titled panel that redraws itself from its PanelSpec, off the GUI thread and only while it is visible.
class PanelCard : public QFrame {
    Q_OBJECT

public:
    PanelCard(ViewState& state, results::PanelSpec spec);

    PanelView& view() { return *view_; }
    const results::PanelSpec& spec() const { return spec_; }
    void set_spec(results::PanelSpec spec);
    template <typename Field, typename Value>
    void set(Field results::PanelSpec::* field, Value value) {
        results::PanelSpec changed = spec_;
        changed.*field = std::move(value);
        set_spec(std::move(changed));
    }
    /// The specification of the panel on the screen, with the window's step, split and pooling, but without the zoom.
    results::PanelSpec shown_spec() const { return state_.resolved(spec_); }
    /// Like `shown_spec`, but with the zoom as the axis limits.
    results::PanelSpec zoomed_spec() const;

    /// Shows the widget in place of the panel's title.
    void set_heading(QWidget* heading);
    void add_tool(QWidget* tool);
    bool busy() const { return work_.busy(); }
    /// Cancels the drawing in progress. Drawing starts again when the specification or the runs change.
    void cancel();

Q_SIGNALS:
    void started();
    void drawn();
    void enlarge_toggled(bool enlarged);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void show_panel(widgets::Panel panel);

    ViewState& state_;
    results::PanelSpec spec_;
    PanelView* view_;
    QHBoxLayout* header_;
    ElidedLabel* title_ = new ElidedLabel("title");
    ElidedLabel* note_ = new ElidedLabel("note");
    QToolButton* log_ = nullptr;
    BackgroundWork work_;
    /// The specification and runs that the last drawing was requested for.
    std::optional<std::pair<results::PanelSpec, results::RunSelection>> asked_;
    std::uint64_t asked_stamp_ = 0;
};

} // namespace eigenscope::widgets
