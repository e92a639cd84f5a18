#include "tests/widgets/window_fixture.hpp"

#include "core/base/files.hpp"
#include "core/store/control.hpp"

#include <QAbstractItemView>
#include <QApplication>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>
#include <QProcess>
#include <QSettings>
#include <QTabBar>
#include <QThreadPool>

namespace eigenscope::test {
namespace {

QPoint in_window(QWidget& widget, QPointF place) {
    return widget.mapTo(widget.window(), place).toPoint();
}

} // namespace

Output output_of(const std::string& program, const std::vector<std::string>& arguments) {
    QStringList words;
    for (const std::string& argument : arguments) {
        words << widgets::qt(argument);
    }
    QProcess process;
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
        environment.remove(name);
    }
    process.setProcessEnvironment(environment);
    process.start(widgets::qt(program), words);
    const bool ended = process.waitForFinished(patience_ms) && process.exitStatus() == QProcess::NormalExit;
    return {ended ? process.exitCode() : -1, process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

void wait_until(const std::function<bool()>& condition, std::source_location where) {
    if (!QTest::qWaitFor(condition, patience_ms)) {
        throw std::runtime_error(fmt::format("waited in vain at {}:{}", where.file_name(), where.line()));
    }
}

Window::Window() {
    QSettings().clear();
    reopen_window();
}

Window::~Window() {
    window.reset();
    QThreadPool::globalInstance()->waitForDone();
    if (store::Workspace::exists(workspace_path())) {
        store::halt_runs(workspace(), workspace().run_ids(), store::Status::stopped, {});
    }
}

void Window::reopen_window() {
    if (window) {
        window->close();
    }
    window = std::make_unique<widgets::MainWindow>(EIGENSCOPE_PROGRAM);
    window->resize(1366, 740);
    window->show();
    EXPECT_TRUE(QTest::qWaitForWindowActive(window.get()));
}

void Window::open_finished_study() {
    const StudyParts study{.top = "seeds = [1, 2]",
                           .methods = "[[method]]\nname = 'std'\n[[method]]\nname = 'repina-i'"};
    const Output run = output_of(EIGENSCOPE_PROGRAM,
                                 {"run", bench.write("study.toml", study.text()), "--workspace", workspace_path()});
    if (run.status != 0) {
        throw std::runtime_error(run.error);
    }
    window->open_workspace(workspace_path());
    at("findings_text");
    show_page("Training");
}

widgets::ViewState& Window::state() {
    return at<widgets::WorkspaceView>("workspace_view").state();
}

store::RunRecord Window::run_of(const std::string& method, int seed) const {
    for (const store::RunRecord& run : workspace().read_runs()) {
        if (run.method == method && run.seed == seed) {
            return run;
        }
    }
    return {};
}

QWidget& Window::find(const QString& name, QWidget* parent) {
    QWidget* found = nullptr;
    const auto appears = [&] {
        for (QWidget* widget : (parent != nullptr ? parent : window.get())->findChildren<QWidget*>(name)) {
            found = found == nullptr && widget->isVisible() && widget->isEnabled() ? widget : found;
        }
        return found != nullptr;
    };
    QCoreApplication::processEvents();
    if (!QTest::qWaitFor(appears, patience_ms)) {
        throw std::runtime_error(name.toStdString() + " never became usable");
    }
    QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    return *found;
}

const widgets::Panel& Window::panel(const QString& card) {
    wait_until([&] { return !at<widgets::PanelCard>(card).busy() && view(card).panel()->message.empty(); });
    return *view(card).panel();
}

void Window::click(QWidget& widget, std::optional<QPointF> place, Qt::KeyboardModifiers keys) {
    QTest::mouseClick(widget.window()->windowHandle(), Qt::LeftButton, keys,
                      in_window(widget, place.value_or(widget.rect().center())));
}

void Window::hover(QWidget& widget, QPointF place) {
    QTest::mouseMove(widget.window()->windowHandle(), in_window(widget, place));
}

void Window::drag(QWidget& widget, const QPolygonF& path, Qt::KeyboardModifiers keys) {
    QWindow* top = widget.window()->windowHandle();
    QTest::mousePress(top, Qt::LeftButton, keys, in_window(widget, path.front()));
    for (const QPointF& place : path) {
        QTest::mouseMove(top, in_window(widget, place));
    }
    QTest::mouseRelease(top, Qt::LeftButton, keys, in_window(widget, path.back()));
}

void Window::type(QWidget& field, const std::string& text) {
    QTest::keyClick(&field, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(&field, Qt::Key_Backspace);
    // QTest::keyClicks takes ASCII only, and the scratch folder's name is not.
    for (const QChar letter : widgets::qt(text)) {
        QTest::sendKeyEvent(QTest::Click, &field, Qt::Key_unknown, QString(letter), Qt::NoModifier);
    }
}

void Window::pick(QWidget& chooser, const QString& title) {
    auto& box = dynamic_cast<QComboBox&>(chooser);
    // Some choices are offered only once every pane's rows have been read.
    ASSERT_TRUE(QTest::qWaitFor([&] { return box.findText(title) >= 0; }, patience_ms)) << title.toStdString();
    const int wanted = box.findText(title);
    for (int presses = 0; presses < box.count() && box.currentIndex() != wanted; ++presses) {
        QTest::keyClick(&box, box.currentIndex() < wanted ? Qt::Key_Down : Qt::Key_Up);
    }
}

void Window::click_link(const QString& after, const QString& text) {
    auto& page = at<QTextBrowser>("findings_text");
    wait_until([&] { return page.toPlainText().contains(after); });
    QTextCursor cursor = page.document()->find(text, page.document()->find(after));
    ASSERT_FALSE(cursor.isNull()) << page.toPlainText().toStdString();
    cursor.setPosition(cursor.selectionStart() + 2);
    page.setTextCursor(cursor);
    click(*page.viewport(), page.cursorRect(cursor).center());
}

void Window::show_page(const QString& title) {
    auto& tabs = at<QTabBar>("pages");
    for (int tab = 0; tab < tabs.count(); ++tab) {
        if (tabs.tabText(tab) == title) {
            click(tabs, tabs.tabRect(tab).center());
        }
    }
    ASSERT_EQ(tabs.tabText(tabs.currentIndex()), title);
}

void Window::click_run(int row, Qt::KeyboardModifiers keys) {
    auto& list = at<QAbstractItemView>("runs");
    click(*list.viewport(), list.visualRect(list.model()->index(row, 0)).center(), keys);
}

void Window::pick_from_menu(const QString& text) {
    auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
    ASSERT_NE(menu, nullptr);
    for (QAction* action : menu->actions()) {
        if (action->text().contains(text)) {
            menu->setActiveAction(action);
            QTest::keyClick(menu, Qt::Key_Return);
            return;
        }
    }
    menu->close();
    FAIL() << "the menu has no " << text.toStdString();
}

void Window::answer_file_dialog(const std::filesystem::path& path) {
    auto& name = at<QLineEdit>("fileNameEdit");
    name.setText(widgets::qt(path.string()));
    QTest::keyClick(&name, Qt::Key_Return);
    wait_until([] { return qobject_cast<QFileDialog*>(QApplication::activeModalWidget()) == nullptr; });
}

std::string Window::save_as(const std::string& name) {
    answer_file_dialog(bench / name);
    wait_until([&] { return std::filesystem::exists(bench / name); });
    return read_file(bench / name);
}

} // namespace eigenscope::test
