#pragma once

#include "widgets/views/controls.hpp"
#include "widgets/views/job.hpp"
#include "widgets/views/panel_view.hpp"
#include "widgets/views/view_state.hpp"

#include <QFrame>

class QHBoxLayout;

namespace eigenscope::widgets {

/// A titled panel that keeps itself drawn from its recipe, off the GUI thread and only while it is visible.
class PanelCard : public QFrame {
    Q_OBJECT

public:
    PanelCard(ViewState& state, PanelRecipe recipe);

    PanelView& view() { return *view_; }
    const PanelRecipe& recipe() const { return recipe_; }
    void set_recipe(PanelRecipe recipe);
    template <typename Field, typename Value>
    void set(Field PanelRecipe::* field, Value value) {
        PanelRecipe changed = recipe_;
        changed.*field = std::move(value);
        set_recipe(std::move(changed));
    }
    /// What is on the screen, with the window's choices and the zoom written into it.
    PanelRecipe shown_recipe() const;

    /// In place of the panel's title.
    void set_heading(QWidget* heading);
    void add_tool(QWidget* tool);
    bool busy() const { return job_.busy(); }
    /// Gives up the drawing in progress, until the recipe or the runs change.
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
    PanelRecipe recipe_;
    PanelView* view_;
    QHBoxLayout* header_;
    ElidedLabel* title_ = new ElidedLabel("title");
    ElidedLabel* note_ = new ElidedLabel("note");
    QToolButton* log_ = nullptr;
    Job job_;
    /// What the last drawing was asked for.
    std::optional<std::pair<PanelRecipe, Scope>> asked_;
    std::uint64_t asked_stamp_ = 0;
};

} // namespace eigenscope::widgets
