#include "core/results/recipes/later_runs.hpp"
#include "widgets/pages/export_dialog.hpp"
#include "widgets/pages/page.hpp"
#include "widgets/pages/predict_dialog.hpp"
#include "widgets/pages/study_actions.hpp"
#include "widgets/plot/look.hpp"
#include "widgets/plot/theme.hpp"
#include "widgets/window/main_window.hpp"
#include "widgets/window/timeline.hpp"
#include "widgets/window/workspace_view.hpp"

#include <QActionGroup>
#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>
#include <QStatusBar>

namespace eigenscope::widgets {
namespace {

const char* const mouse_help = R"(<table cellpadding="3">
<tr><td colspan="2"><b>Curves</b></td></tr>
<tr><td>Wheel, Ctrl+wheel</td><td>Zoom the x axis, or the y axis</td></tr>
<tr><td>Drag, double click</td><td>Pan, reset</td></tr>
<tr><td colspan="2"><b>Heat maps</b></td></tr>
<tr><td>Click</td><td>Show that layer's spectrum at that step</td></tr>
<tr><td colspan="2"><b>Maps</b></td></tr>
<tr><td>Drag</td><td>Select. Hold Shift to add, or Ctrl to remove</td></tr>
<tr><td>Wheel, right drag</td><td>Zoom, pan</td></tr>
<tr><td>Click a point</td><td>Mark and list its neighbours before and after fine-tuning</td></tr>
<tr><td>Double-click a label</td><td>Rename that region</td></tr>
<tr><td>Ctrl+F</td><td>Search the texts, and mark them on the maps</td></tr>
<tr><td>Esc</td><td>Cancel the maps in progress, or clear the selection</td></tr>
<tr><td colspan="2"><b>Run list</b></td></tr>
<tr><td>Tick box, Space</td><td>Show or hide a run</td></tr>
<tr><td>Ctrl+click</td><td>Choose several, to compare or control them</td></tr>
</table>)";

void show_help(QWidget* parent, const QString& title, const QString& html) {
    auto* box = new QMessageBox(QMessageBox::NoIcon, title, html, QMessageBox::Close, parent);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
}

} // namespace

QAction* MainWindow::add_workspace_action(QMenu& menu, const QString& text, const QKeySequence& keys,
                                          std::function<void(WorkspaceView&)> act) {
    return workspace_actions_.emplace_back(
        menu.addAction(text, keys, this, [this, act = std::move(act)] { act(*workspace_); }));
}

void MainWindow::add_file_menu() {
    QMenu& menu = *menuBar()->addMenu("&File");
    menu.addAction("&New study", QKeySequence::New, this, [this] { show_form(); });
    menu.addAction("Co&mpare models…", this, [this] { ask_comparison(); });
    menu.addAction("Open &study…", this, [this] { browse_for_files("Open study", "Studies (*.toml)"); });
    menu.addAction("&Open workspace…", QKeySequence("Ctrl+Shift+O"), this, [this] { browse_for_workspace(); });
    menu.addAction("Open em&beddings…", this,
                   [this] {
                       browse_for_files(
                           "Choose embeddings, and optionally a table of their texts and labels",
                           "Embeddings and tables (*.npy *.npz *.h5 *.hdf5 *.tsv *.csv *.txt *.jsonl *.parquet "
                           "*.xlsx);;All files (*)");
                   })
        ->setObjectName("open_embeddings");
    menu.addAction("Run the &demo", this, [this] { start_demo({}); });
    menu.addSeparator();
    add_workspace_action(menu, "&Export this page…", QKeySequence("Ctrl+E"),
                         [](WorkspaceView& view) { view.current_page().export_page(); });
    add_workspace_action(menu, "Export the study's &values…", {}, [this](WorkspaceView& view) {
        export_values(view.state(), exporting_, this);
    })->setObjectName("export_values");
    add_workspace_action(menu, "Export the study's &report…", {}, [this](WorkspaceView& view) {
        export_report(view.state(), exporting_, this);
    })->setObjectName("export_report");
    add_workspace_action(menu, "Export the report with its &texts…", {}, [this](WorkspaceView& view) {
        export_report(view.state(), exporting_, this, results::Texts::included);
    })->setObjectName("export_report_with_texts");
    add_workspace_action(menu, "&Predict a file's labels…", {}, [](WorkspaceView& view) {
        open_predict_dialog(view.state(), &view);
    })->setObjectName("predict");
    QMenu* saved = menu.addMenu("Saved &figures");
    workspace_actions_.push_back(saved->menuAction());
    connect(saved, &QMenu::aboutToShow, this, [this, saved] { fill_saved_figures(*saved); });
    menu.addSeparator();
    add_workspace_action(menu, "&Close workspace", QKeySequence::Close, [this](WorkspaceView&) { adopt(nullptr); });
    menu.addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);
}

void MainWindow::fill_saved_figures(QMenu& menu) {
    menu.clear();
    for (const std::filesystem::path& file : results::figure_files(workspace_->state().workspace())) {
        menu.addAction(qt(file.stem().string()).replace("&", "&&"), this, [this, file] {
            opening_.start(
                [file, contents = workspace_->state().source().contents](const Progress&, const BackgroundWork::Post&) {
                    return results::with_later_runs(*contents, results::read_figure(file));
                },
                [this](const results::FigureSpec& spec) {
                    if (workspace_ != nullptr) {
                        open_export_dialog(workspace_->state(), spec, this);
                    }
                });
        });
    }
    if (menu.isEmpty()) {
        menu.addAction("None yet; save one from a figure's Export dialog")->setEnabled(false);
    }
}

void MainWindow::add_view_menu() {
    QMenu& menu = *menuBar()->addMenu("&View");
    for (int number = 1; const PageMaker& page : page_makers()) {
        const QKeySequence keys = number <= 9 ? QKeySequence(QString("Ctrl+%1").arg(number++)) : QKeySequence();
        add_workspace_action(menu, qt(page.title), keys, [&page](WorkspaceView& view) { view.show_page(page.name); });
    }
    menu.addSeparator();
    add_workspace_action(menu, "&Search the texts", QKeySequence::Find, [](WorkspaceView& view) {
        view.show_page("maps");
        view.current_page().findChild<QWidget*>("search_examples")->setFocus(Qt::ShortcutFocusReason);
    });
    add_workspace_action(menu, "Previous snapshot", QKeySequence("Alt+Left"),
                         [](WorkspaceView& view) { view.timeline().step_by(-1); });
    add_workspace_action(menu, "Next snapshot", QKeySequence("Alt+Right"),
                         [](WorkspaceView& view) { view.timeline().step_by(1); });
    add_workspace_action(menu, "Play the snapshots", QKeySequence("Ctrl+Space"),
                         [](WorkspaceView& view) { view.timeline().toggle_play(); });
    menu.addSeparator();
    QMenu* themes = menu.addMenu("&Theme");
    auto* group = new QActionGroup(themes);
    for (const QString title : {"System", "Light", "Dark"}) {
        QAction* action = themes->addAction(title, this, [name = title.toLower()] {
            QSettings().setValue("theme", name);
            apply_theme(name);
        });
        action->setCheckable(true);
        action->setChecked(QSettings().value("theme", "system") == title.toLower());
        group->addAction(action);
    }
    add_workspace_action(menu, "&Reset layout", {}, [this](WorkspaceView& view) {
        QSettings().remove("layout");
        const store::Workspace workspace = view.state().workspace();
        adopt(nullptr);
        open_workspace(workspace.path());
    });
}

void MainWindow::add_help_menu() {
    QMenu& menu = *menuBar()->addMenu("&Help");
    menu.addAction("&Mouse and keys", QKeySequence::HelpContents, this,
                   [this] { show_help(this, "Mouse and keys", mouse_help); });
    menu.addAction("&About Eigenscope", this, [this] {
        show_help(this, "About Eigenscope",
                  "<b>Eigenscope " EIGENSCOPE_VERSION "</b><p>Fine-tunes text encoders and shows what that does to "
                  "their representations.</p><p>Free software under the GNU General Public License, version 3.</p>");
    });
}

} // namespace eigenscope::widgets
