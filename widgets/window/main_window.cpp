#include "widgets/window/main_window.hpp"

#include "core/base/files.hpp"
#include "core/study/file/study_file.hpp"
#include "core/study/vectors/own_embeddings.hpp"
#include "widgets/form/study_form.hpp"
#include "widgets/plot/controls.hpp"
#include "widgets/plot/look.hpp"
#include "widgets/plot/theme.hpp"
#include "widgets/window/banner.hpp"
#include "widgets/window/compare_dialog.hpp"
#include "widgets/window/run_panel.hpp"
#include "widgets/window/start_page.hpp"
#include "widgets/window/workspace_view.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QDropEvent>
#include <QFileDialog>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QStatusBar>
#include <QStyleHints>

namespace eigenscope::widgets {

namespace fs = std::filesystem;

MainWindow::MainWindow(fs::path program)
    : program_(std::move(program)), activity_(new ElidedLabel("muted")), opening_([this](const QString& error) {
          statusBar()->clearMessage();
          banner_->show_error(error);
      }),
      exporting_([this](const QString& error) { banner_->show_error(error); }) {
    const auto apply_chosen_theme = [](Qt::ColorScheme system) {
        apply_theme(QSettings().value("theme").toString(), system);
    };
    apply_chosen_theme(QApplication::styleHints()->colorScheme());
    connect(QApplication::styleHints(), &QStyleHints::colorSchemeChanged, this, apply_chosen_theme);
    setWindowIcon(icon("eigenscope"));
    setAcceptDrops(true);

    banner_ = new Banner;
    screens_ = new QStackedWidget;
    start_page_ = new StartPage;
    screens_->addWidget(start_page_);
    back_bar_ = make_text_tool("back", "back", "Back", [this] {
        show_screen(workspace_ != nullptr ? static_cast<QWidget*>(workspace_) : start_page_);
    });
    setCentralWidget(new QWidget);
    auto* layout = new QVBoxLayout(centralWidget());
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(banner_);
    layout->addWidget(back_bar_);
    layout->addWidget(screens_, 1);
    activity_->setObjectName("activity");
    statusBar()->setContentsMargins(6, 0, 6, 0);
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addWidget(activity_, 1);

    add_file_menu();
    runs_menu_ = menuBar()->addMenu("&Runs");
    add_view_menu();
    add_help_menu();
    connect(start_page_, &StartPage::demo_requested, this, [this] { start_demo({}); });
    connect(start_page_, &StartPage::comparison_requested, this, [this] { ask_comparison(); });
    connect(start_page_, &StartPage::new_study_requested, this, [this] { show_form(); });
    connect(start_page_, &StartPage::browse_requested, this, [this] { browse_for_workspace(); });
    connect(start_page_, &StartPage::embeddings_requested, findChild<QAction*>("open_embeddings"), &QAction::trigger);
    connect(start_page_, &StartPage::workspace_requested, this,
            [this](const QString& folder) { open_workspace(folder.toStdString()); });
    show_screen(start_page_);
    if (!restoreGeometry(QSettings().value("layout/geometry").toByteArray())) {
        resize(QSize(1500, 940).boundedTo(screen()->availableSize() - QSize(8, 40)));
    }
}

void MainWindow::show_screen(QWidget* screen) {
    screens_->setCurrentWidget(screen);
    back_bar_->setVisible(screen == form_);
    const bool in_workspace = screen == workspace_;
    for (QAction* action : workspace_actions_) {
        action->setEnabled(in_workspace);
    }
    runs_menu_->clear();
    runs_menu_->setEnabled(in_workspace);
    if (in_workspace) {
        runs_menu_->addActions(workspace_->run_panel().run_actions());
    }
    setWindowTitle(in_workspace ? qt(workspace_->state().workspace().path().filename().string()) + " – Eigenscope"
                                : "Eigenscope");
}

form::StudyForm& MainWindow::show_form() {
    if (form_ == nullptr) {
        form_ = new form::StudyForm;
        screens_->addWidget(form_);
        connect(form_, &form::StudyForm::launch_requested, this,
                [this](const QString& study_file, const QString& folder) {
                    launch_study(study_file.toStdString(), folder.toStdString());
                });
    }
    if (workspace_ != nullptr && workspace_->state().study() != nullptr &&
        !workspace_->state().study()->source.empty()) {
        form_->set_workspace(workspace_->state().workspace().path());
    }
    show_screen(form_);
    return *form_;
}

void MainWindow::open(Opener opener, std::function<void(WorkspaceView&)> then) {
    banner_->hide();
    statusBar()->showMessage("Opening…");
    opening_.start(
        [opener = std::move(opener)](const Progress& progress, const BackgroundWork::Post&) {
            const store::Workspace workspace = opener(progress);
            return std::pair(workspace, results::read_contents(workspace));
        },
        [this, then = std::move(then)](const auto& opened) {
            statusBar()->clearMessage();
            if (workspace_ == nullptr || workspace_->state().workspace().path() != opened.first.path()) {
                adopt(new WorkspaceView(opened.first, opened.second, program_));
            }
            StartPage::remember_workspace(qt(opened.first.path().string()));
            show_screen(workspace_);
            if (then) {
                then(*workspace_);
            }
        });
}

void MainWindow::adopt(WorkspaceView* view) {
    delete std::exchange(workspace_, view);
    activity_->set_text({});
    if (view == nullptr) {
        show_screen(start_page_);
        return;
    }
    screens_->addWidget(view);
    connect(&view->state(), &ViewState::failed, banner_, &Banner::show_error);
    connect(&view->state(), &ViewState::noted, this,
            [this](const QString& note) { statusBar()->showMessage(note, 6000); });
    connect(&view->control(), &RunControl::activity_changed, activity_, &ElidedLabel::set_text);
    connect(&view->run_panel(), &RunPanel::duplicate_requested, this,
            [this](const QString& text) { show_form().load_text(text.toStdString()); });
}

void MainWindow::open_workspace(const fs::path& folder) {
    open([folder](const Progress&) { return store::Workspace::open(folder); });
}

void MainWindow::start_demo(fs::path folder) {
    if (folder.empty()) {
        folder = user_cache_folder() / "eigenscope" / "demo";
    }
    open([folder](const Progress&) { return store::Workspace::create(folder); },
         [](WorkspaceView& view) {
             view.control().launch({"demo", "--headless", "--workspace", view.state().workspace().path()});
         });
}

void MainWindow::launch_study(const fs::path& study_file, const fs::path& folder) {
    const auto name = std::make_shared<std::string>();
    open(
        [=](const Progress&) {
            *name = study::read_study_file(study_file).name;
            return store::Workspace::create(folder);
        },
        [=](WorkspaceView& view) {
            view.state().await_study(*name);
            view.show_page("training");
            view.control().launch({"run", study_file, "--workspace", view.state().workspace().path()});
        });
}

void MainWindow::ask_comparison() {
    open_compare_dialog(this, [this](const ComparisonRequest& request) {
        open([request](const Progress&) { return store::Workspace::create(request.workspace); },
             [request](WorkspaceView& view) {
                 view.state().await_study(request.name);
                 view.show_page("findings");
                 view.control().launch(request.arguments);
             });
    });
}

void MainWindow::open_files(const std::vector<fs::path>& paths) {
    if (paths.size() == 1 && paths.front().extension() == ".toml") {
        show_form().load(paths.front());
    } else if (std::ranges::any_of(paths, study::is_embedding_file)) {
        open(
            [paths](const Progress& progress) {
                return study::import_embeddings(paths, user_cache_folder() / "eigenscope" / "embeddings", progress);
            },
            [](WorkspaceView& view) { view.show_page("maps"); });
    } else if (paths.size() == 1 && QFileInfo(paths.front()).isDir()) {
        open_workspace(paths.front());
    } else {
        banner_->show_error(
            "Eigenscope opens a workspace folder, a study's .toml file, or embeddings (HDF5, .npy, .npz or "
            "vectors.tsv) with an optional table. Data to train on goes into a new study.");
    }
}

void MainWindow::browse_for_workspace() {
    auto* dialog = new QFileDialog(this, "Open workspace");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::Directory);
    dialog->setOption(QFileDialog::ShowDirsOnly);
    connect(dialog, &QFileDialog::fileSelected, this,
            [this](const QString& folder) { open_workspace(folder.toStdString()); });
    dialog->open();
}

void MainWindow::browse_for_files(const QString& title, const QString& filter) {
    auto* dialog = new QFileDialog(this, title, {}, filter);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    connect(dialog, &QFileDialog::filesSelected, this, [this](const QStringList& files) {
        std::vector<fs::path> paths;
        for (const QString& file : files) {
            paths.emplace_back(file.toStdString());
        }
        open_files(paths);
    });
    dialog->open();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    QSettings().setValue("layout/geometry", saveGeometry());
    QMainWindow::closeEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    const QList<QUrl> urls = event->mimeData()->urls();
    event->setAccepted(!urls.isEmpty() && std::ranges::all_of(urls, &QUrl::isLocalFile));
}

void MainWindow::dropEvent(QDropEvent* event) {
    std::vector<fs::path> paths;
    for (const QUrl& url : event->mimeData()->urls()) {
        paths.emplace_back(url.toLocalFile().toStdString());
    }
    open_files(paths);
}

} // namespace eigenscope::widgets
