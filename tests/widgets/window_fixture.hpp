#pragma once

#include "tests/support/workbench.hpp"
#include "widgets/pages/panel_card.hpp"
#include "widgets/window/main_window.hpp"
#include "widgets/window/workspace_view.hpp"

#include <gmock/gmock.h>

#include <QTest>
#include <source_location>

namespace eigenscope::test {

struct Output {
    int status;
    std::string out;
    std::string error;
};

Output output_of(const std::string& program, const std::vector<std::string>& arguments);

/// Handles events until the condition holds. Throws if it never does.
void wait_until(const std::function<bool()>& condition, std::source_location where = std::source_location::current());

/// The real main window, beside a tiny model and its data. Mouse events enter at the top-level window, so they reach
/// only what a user could reach.
class Window : public testing::Test {
protected:
    Window();
    /// Stops any runs that are still training.
    ~Window() override;

    void reopen_window();
    /// Runs STD++ and REPINA-I with two seeds to their end, and opens the workspace.
    void open_finished_study();
    std::filesystem::path workspace_path() const { return bench / "workspace"; }
    store::Workspace workspace() const { return store::Workspace::open(workspace_path()); }
    widgets::ViewState& state();
    /// The run with this method and seed.
    store::RunRecord run_of(const std::string& method, int seed) const;

    /// Waits for a visible and enabled widget of that name, in `parent` or anywhere.
    template <typename Widget = QWidget>
    Widget& at(const QString& name, QWidget* parent = nullptr) {
        return dynamic_cast<Widget&>(find(name, parent));
    }
    /// Waits until the card has something to show.
    const widgets::Panel& panel(const QString& card);
    widgets::PanelView& view(const QString& card) { return at<widgets::PanelCard>(card).view(); }

    static void click(QWidget& widget, std::optional<QPointF> place = {}, Qt::KeyboardModifiers keys = {});
    void click(const QString& name) { click(at(name)); }
    static void hover(QWidget& widget, QPointF place);
    static void drag(QWidget& widget, const QPolygonF& path, Qt::KeyboardModifiers keys = {});
    static void type(QWidget& field, const std::string& text);
    static void pick(QWidget& chooser, const QString& title);
    void show_page(const QString& title);
    /// Among the findings, clicks the first link titled `text` that follows the words `after`.
    void click_link(const QString& after, const QString& text);
    void click_run(int row, Qt::KeyboardModifiers keys = {});
    /// Clicks the entry of the open menu whose title contains `text`.
    static void pick_from_menu(const QString& text);
    void answer_file_dialog(const std::filesystem::path& path);
    /// Answers the file dialog, waits for the file and returns its content.
    std::string save_as(const std::string& name);

    Workbench bench;
    std::unique_ptr<widgets::MainWindow> window;

private:
    QWidget& find(const QString& name, QWidget* parent);
};

} // namespace eigenscope::test
