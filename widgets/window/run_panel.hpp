#pragma once

#include "widgets/plot/controls.hpp"
#include "widgets/window/run_control.hpp"
#include "widgets/window/run_list_model.hpp"

class QLineEdit;
class QListView;

namespace eigenscope::widgets {

/// The list of the study's runs, with their actions. Pause, Resume and Stop act on the chosen runs, or on all listed
/// runs if none is chosen.
class RunPanel : public QWidget {
    Q_OBJECT

public:
    RunPanel(ViewState& state, RunControl& control);

    /// The actions on runs, for the window's Runs menu.
    const QList<QAction*>& run_actions() const { return actions_; }

Q_SIGNALS:
    void duplicate_requested(const QString& study_text);

private:
    void make_actions();
    void set_up_list();
    void refresh();
    void sync_list_selection();
    /// The chosen runs, or all listed runs if none is chosen, whose status allows the action.
    std::vector<std::string> targets(bool (*allows)(store::Status)) const;
    void duplicate_run();
    void ask_name();
    void ask_to_delete();

    ViewState& state_;
    RunControl& control_;
    RunListModel* model_;
    Chooser* study_;
    Chooser* condition_;
    QListView* list_;
    ElidedLabel* summary_ = new ElidedLabel("muted");
    ElidedLabel* time_left_ = new ElidedLabel("muted");
    QList<QAction*> actions_;
    /// This action is shown only in a copy of a workspace.
    QAction* fetch_ = nullptr;
    /// Each action with the test of whether it is possible now.
    std::vector<std::pair<QAction*, std::function<bool()>>> rules_;
    bool syncing_selection_ = false;
};

} // namespace eigenscope::widgets
