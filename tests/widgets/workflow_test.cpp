#include "tests/widgets/window_fixture.hpp"
#include "widgets/pages/page.hpp"

#include <QAbstractItemModelTester>
#include <QLineEdit>
#include <QListWidget>
#include <QStyleHints>
#include <QTableWidget>
#include <QTextBrowser>
#include <QToolTip>

namespace eigenscope::test {
namespace {

using store::Status;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::vector<std::string> series_labels(const widgets::Panel& panel) {
    std::vector<std::string> labels(panel.series.size());
    std::ranges::transform(panel.series, labels.begin(), [](const auto& series) { return series.key.label; });
    return labels;
}

class Workflow : public Window {
protected:
    /// The form's fields may lie below the fold, so these events go straight to them.
    void press(const QString& name) { QTest::mouseClick(&at(name), Qt::LeftButton, {}, {8, 8}); }

    void fill_in_form(const std::string& epochs) {
        click("start_study");
        type(at("model_0"), bench / "model");
        press("add_own_task");
        answer_file_dialog(bench / "train.tsv");
        type(at("eval", &at("task_0")), bench / "eval.tsv");
        press("tick_wise-ft");
        type(at("seeds"), "1");
        type(at("epochs", &at("training")), epochs);
        type(at("workspace"), workspace_path());
    }

    std::string listed_run(int row) {
        return at<QListView>("runs").model()->index(row, 0).data().toString().toStdString();
    }

    void wait_for_status(int row, Status status) {
        wait_until([&] { return listed_run(row).find(store::status_name(status)) != std::string::npos; });
    }
};

TEST_F(Workflow, FromTheFormToAnExportedComparison) {
    fill_in_form("-3");
    wait_until([&] { return !at<QLabel>("remark", &at("epochs_field", &at("training"))).text().isEmpty(); });
    type(at("epochs", &at("training")), "2");
    click("launch");

    const QAbstractItemModelTester tester(at<QListView>("runs").model(),
                                          QAbstractItemModelTester::FailureReportingMode::Fatal);
    wait_for_status(1, Status::finished);
    const store::RunRecord repina = run_of("repina-i", 1);
    const store::History history = store::read_history(workspace().run(repina.id).events_path());
    ASSERT_THAT(series_labels(panel("training_0")), ElementsAre("STD++", "REPINA-I"));
    EXPECT_EQ(panel("training_0").series[1].raw.back(), history.steps.back().task_loss);
    ASSERT_THAT(series_labels(panel("training_6")), ElementsAre("REPINA-I"));
    EXPECT_EQ(panel("training_6").series[0].raw.back(), history.steps.back().penalty);
    EXPECT_DOUBLE_EQ(panel("training_2").series[1].y.back(), 100 * repina.scores.at("eval").at("accuracy"));
    ASSERT_THAT(series_labels(panel("training_3")), ElementsAre("Pre-trained", "STD++", "REPINA-I"));
    EXPECT_EQ(panel("training_3").series[0].y, repina.pretrained_diversity.at("eval").cls.eigenvalues);
    EXPECT_EQ(panel("training_3").series[2].y, repina.diversity.at("eval").cls.eigenvalues);
    EXPECT_DOUBLE_EQ(panel("training_5").series[1].y.back(), repina.diversity.at("eval").cls.rankme);
    ASSERT_THAT(series_labels(panel("training_7")), ElementsAre("REPINA-I"));
    EXPECT_EQ(panel("training_7").series[0].y.back(), history.gradients.back().ratios.at("repina-i"));

    click(at("export_panel", &at("training_3")));
    for (const auto& [name, start] : {std::pair("a.pdf", "%PDF"), {"a.svg", "<?xml"}, {"a.png", "\x89PNG"}}) {
        click("export_figure");
        EXPECT_THAT(save_as(name), StartsWith(start));
    }
    click("close");

    show_page("Maps");
    EXPECT_EQ(panel("maps_1").title, "STD++ [CLS]");
    click("map_grid");
    EXPECT_EQ(panel("maps_5").title, "REPINA-I [MEAN]");
    const widgets::Scatter scatter = panel("maps_5").scatter;
    const auto outermost = std::ranges::max_element(scatter.points, {}, &analysis::Point::x);
    hover(view("maps_5"), view("maps_5").frame().to_canvas(outermost->x, outermost->y) + QPointF(4, 0));
    const auto rows = workspace().read_rows(repina.configuration.task.splits.at("eval").rows);
    EXPECT_TRUE(std::ranges::any_of(rows, [](const auto& row) {
        return QToolTip::text().contains(widgets::qt(row.text));
    })) << QToolTip::text().toStdString();

    show_page("Results");
    const std::string score = fmt::format("{:.1f}", 100 * repina.scores.at("eval").at("accuracy"));
    EXPECT_FALSE(at<QTableWidget>("cells").findItems(widgets::qt(score), Qt::MatchStartsWith).isEmpty());
    for (const auto& [name, part] : {std::pair("t.csv", "RankMe"), {"t.md", "| REPINA-I"}, {"t.tex", "\\toprule"}}) {
        click("export_table");
        EXPECT_THAT(save_as(name), HasSubstr(part));
    }
}

TEST_F(Workflow, ARunOutlivesTheWindowAndObeysIt) {
    fill_in_form("10000");
    click("launch");
    wait_for_status(0, Status::running);
    const std::size_t seen = panel("training_0").series.at(0).x.size();
    wait_until([&] { return view("training_0").panel()->series.at(0).x.size() > seen; });
    wait_until([&] { return listed_run(0).find(" left") != std::string::npos; });

    reopen_window();
    const int at_closing = run_of("std", 1).step;
    auto& recent = at<QListWidget>("recent");
    click(*recent.viewport(), recent.visualItemRect(recent.item(0)).center());
    wait_for_status(0, Status::running);
    wait_until([&] { return view("training_0").panel()->series.size() == 1 && run_of("std", 1).step > at_closing; });

    click("pause");
    wait_for_status(0, Status::paused);
    wait_for_status(1, Status::paused);
    const int at_pause = run_of("std", 1).step;
    click_run(0);
    click("play");
    wait_until([&] { return run_of("std", 1).step > at_pause; });
    wait_for_status(0, Status::running);
    click("stop");
    wait_for_status(0, Status::stopped);
    EXPECT_EQ(run_of("repina-i", 1).status, Status::paused);
}

TEST_F(Workflow, TheThemeFollowsTheSystemUnlessOneIsChosen) {
    const auto is_dark = [&] { return qGray(window->grab().toImage().pixel(5, 300)) < 128; };
    const auto system_turns = [](Qt::ColorScheme scheme) {
        Q_EMIT QApplication::styleHints()->colorSchemeChanged(scheme);
    };
    EXPECT_FALSE(is_dark());
    system_turns(Qt::ColorScheme::Dark);
    EXPECT_TRUE(is_dark());
    QSettings().setValue("theme", "light");
    system_turns(Qt::ColorScheme::Dark);
    EXPECT_FALSE(is_dark());
}

TEST_F(Workflow, EveryPageFitsASmallScreen) {
    open_finished_study();
    for (const widgets::PageMaker& page : widgets::page_makers()) {
        const std::string& title = page.title;
        show_page(QString::fromStdString(title));
        QCoreApplication::processEvents();
        EXPECT_EQ(window->size(), QSize(1366, 740)) << title;
        EXPECT_LT(window->minimumSizeHint().height(), 700) << title;
    }
}

TEST_F(Workflow, AStudyThatCannotStartSaysWhy) {
    // The tests are offline, and the demo's model is not in their cache.
    window->start_demo(workspace_path());
    EXPECT_THAT(at<QLabel>("banner_text").text().toStdString(), HasSubstr("all-MiniLM-L6-v2"));
    click("dismiss");
    window->open_workspace(bench / "model");
    EXPECT_THAT(at<QLabel>("banner_text").text().toStdString(), HasSubstr("is not a workspace"));
}

TEST_F(Workflow, RunsAreFilteredComparedRenamedAndDeleted) {
    open_finished_study();
    type(at("filter_runs"), "seed 2 repina");
    EXPECT_THAT(listed_run(0), StartsWith("REPINA-I seed 2"));
    type(at("filter_runs"), "");

    show_page("Results");
    auto& cells = at<QTableWidget>("cells");
    click(*cells.viewport(), cells.visualItemRect(cells.item(1, 2)).center());
    EXPECT_THAT(state().chosen_runs(), testing::UnorderedElementsAre(run_of("std", 1).id, run_of("std", 2).id));
    show_page("Details");
    QTest::keyClick(&at("only_differences"), Qt::Key_Space);
    const std::string details = at<QTextBrowser>("run_details").toPlainText().toStdString();
    EXPECT_THAT(details, HasSubstr("seed\n1\n2"));
    EXPECT_THAT(details, testing::Not(HasSubstr("learning_rate")));

    click_run(0);
    const std::string id = state().chosen_runs().at(0);
    QTest::keyClick(window->windowHandle(), Qt::Key_F2);
    QWidget* question = QApplication::activeModalWidget();
    ASSERT_NE(question, nullptr);
    type(*question->findChild<QLineEdit*>(), "<b>mine");
    QTest::keyClick(question, Qt::Key_Return);
    wait_until([&] { return listed_run(0).starts_with("<b>mine"); });
    EXPECT_THAT(at<QTextBrowser>("run_details").toPlainText().toStdString(), HasSubstr("<b>mine"));

    QContextMenuEvent menu_request(QContextMenuEvent::Mouse, {9, 9}, window->pos());
    QWidget* list = at<QListView>("runs").viewport();
    QTimer::singleShot(0, [] { pick_from_menu("Delete"); });
    QApplication::sendEvent(list, &menu_request);
    click("confirm_delete");
    wait_until([&] { return at<QListView>("runs").model()->rowCount() == 3; });
    wait_until([&] { return workspace().read_study("test")->runs.size() == 3; });
    EXPECT_FALSE(std::filesystem::exists(workspace().run(id).path()));

    window->activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
    QTest::keyClick(window->windowHandle(), Qt::Key_D, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_EQ(at<QLineEdit>("study_name").text(), "test");
    click("back");
    click_run(0);
    QTest::keyClick(window->windowHandle(), Qt::Key_D, Qt::ControlModifier);
    EXPECT_EQ(at<QLineEdit>("study_name").text(), "test-copy");
    EXPECT_EQ(at<QLineEdit>("seeds").text(), "2");
}

} // namespace
} // namespace eigenscope::test
