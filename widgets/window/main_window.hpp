#pragma once

#include "widgets/plot/background_work.hpp"

#include <QMainWindow>
#include <filesystem>

class QMenu;
class QStackedWidget;

namespace eigenscope::form {
class StudyForm;
}

namespace eigenscope::store {
class Workspace;
}

namespace eigenscope::widgets {

class Banner;
class ElidedLabel;
class StartPage;
class WorkspaceView;

/// Shows the start page, the study form or one workspace.
class MainWindow : public QMainWindow {
public:
    /// `program` is the eigenscope command, which the window starts to train.
    explicit MainWindow(std::filesystem::path program);

    void open_workspace(const std::filesystem::path& folder);
    /// An empty path means the demo's default folder.
    void start_demo(std::filesystem::path folder);
    /// Opens a workspace, a study file, or embeddings with an optional table.
    void open_files(const std::vector<std::filesystem::path>& paths);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    using Opener = std::function<store::Workspace(const Progress&)>;

    /// Runs `opener` off the GUI thread, shows the workspace, and then calls `then`.
    void open(Opener opener, std::function<void(WorkspaceView&)> then = {});
    void adopt(WorkspaceView* view);
    void launch_study(const std::filesystem::path& study_file, const std::filesystem::path& folder);
    void ask_comparison();
    form::StudyForm& show_form();
    void show_screen(QWidget* screen);
    void browse_for_workspace();
    void browse_for_files(const QString& title, const QString& filter);

    // These five are defined in main_menus.cpp.
    void add_file_menu();
    void add_view_menu();
    void add_help_menu();
    void fill_saved_figures(QMenu& menu);
    QAction* add_workspace_action(QMenu& menu, const QString& text, const QKeySequence& keys,
                                  std::function<void(WorkspaceView&)> act);

    std::filesystem::path program_;
    Banner* banner_;
    QStackedWidget* screens_;
    StartPage* start_page_;
    form::StudyForm* form_ = nullptr;
    WorkspaceView* workspace_ = nullptr;
    QWidget* back_bar_ = nullptr;
    QMenu* runs_menu_ = nullptr;
    ElidedLabel* activity_;
    std::vector<QAction*> workspace_actions_;
    BackgroundWork opening_;
    BackgroundWork exporting_;
};

} // namespace eigenscope::widgets
