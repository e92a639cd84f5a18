#pragma once

#include "widgets/window/run_control.hpp"

#include <QWidget>

class QLabel;
class QSplitter;
class QStackedWidget;
class QTabBar;

namespace eigenscope::widgets {

class Page;
class RunPanel;
class Timeline;

/// An open workspace: the run list beside the pages, over the timeline.
class WorkspaceView : public QWidget {
public:
    WorkspaceView(const store::Workspace& workspace, std::shared_ptr<const results::Contents> contents,
                  const std::filesystem::path& program);
    ~WorkspaceView() override;

    ViewState& state() { return state_; }
    RunControl& control() { return control_; }
    RunPanel& run_panel() { return *run_panel_; }
    Timeline& timeline() { return *timeline_; }
    Page& current_page();
    /// Shows the page that is declared with that name.
    void show_page(std::string_view name);

private:
    void refresh();
    void turn_to(int index);

    ViewState state_;
    RunControl control_;
    QSplitter* splitter_;
    RunPanel* run_panel_;
    QTabBar* tabs_;
    QStackedWidget* pages_;
    /// The pages that have been shown, by their index among the tabs.
    std::map<int, Page*> made_pages_;
    Timeline* timeline_;
    /// Replaces the whole view while the workspace has no runs.
    QLabel* waiting_;
};

} // namespace eigenscope::widgets
