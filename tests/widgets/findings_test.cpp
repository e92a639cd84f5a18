#include "core/base/files.hpp"
#include "tests/widgets/window_fixture.hpp"
#include "widgets/plot/look.hpp"
#include "widgets/window/workspace_view.hpp"

#include <gmock/gmock.h>

#include <QtWidgets>

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

class Answers : public Window {
protected:
    void SetUp() override { open_finished_study(); }

    std::string tab() {
        const auto& tabs = at<QTabBar>("pages");
        return tabs.tabText(tabs.currentIndex()).toStdString();
    }

    /// For each example, the number of these runs that predict it correctly.
    std::vector<int> times_right(const std::vector<store::RunRecord>& runs) const {
        std::vector<int> right;
        for (const store::RunRecord& run : runs) {
            const auto set = store::read_snapshot(workspace().run(run.id).snapshot_path(run.total_steps), "eval").set;
            right.resize(set.label.size());
            for (std::size_t row = 0; row < right.size(); ++row) {
                right[row] += set.label[row] == set.prediction[row] ? 1 : 0;
            }
        }
        return right;
    }
};

TEST_F(Answers, AFindingLeadsToItsView) {
    show_page("Findings");
    click_link("in accuracy", "Show in");
    EXPECT_EQ(tab(), "Results");
    EXPECT_THAT(state().chosen_runs(), testing::ElementsAre(run_of("repina-i", 1).id, run_of("repina-i", 2).id));
    wait_until([&] {
        return at<QListWidget>("result_list").currentItem()->text() == widgets::unbroken("What differs from STD++");
    });

    show_page("Findings");
    click_link("in RankMe", "Show in");
    EXPECT_EQ(tab(), "Layers");
    EXPECT_EQ(panel("layers_2").title, "REPINA-I, 2 seeds − STD++, 2 seeds");
    EXPECT_EQ(state().pooling(), "cls");

    window->findChild<QAction*>("export_report")->trigger();
    const std::string page = save_as("page.html");
    ASSERT_EQ(output_of(EIGENSCOPE_PROGRAM, {"report", workspace_path(), "--out", bench / "report"}).status, 0);
    const std::string reported = read_file(bench / "report/index.html");
    EXPECT_EQ(page.substr(0, page.find("<svg")), reported.substr(0, reported.find("<svg")));
}

TEST_F(Answers, AnUnclearFindingAddsSeeds) {
    const StudyParts study{.methods = "[[method]]\nname = 'std'\n[[method]]\nname = 'repina-i'"};
    ASSERT_EQ(
        output_of(EIGENSCOPE_PROGRAM, {"run", bench.write("study.toml", study.text()), "--workspace", workspace_path()})
            .status,
        0);
    show_page("Findings");
    click_link("One seed", "Add 2 seeds");
    wait_until([&] { return run_of("repina-i", 3).status == store::Status::finished; });
    EXPECT_EQ(workspace().run_ids().size(), 6U);
}

TEST_F(Answers, LayersOpenOnTheChangeInMeanOverSeeds) {
    show_page("Layers");
    double change = 0;
    for (const int seed : {1, 2}) {
        const store::RunRecord run = run_of("std", seed);
        change += 50 * (run.diversity.at("eval").mean.rankme / run.pretrained_diversity.at("eval").mean.rankme - 1);
    }
    EXPECT_NEAR(panel("layers_0").values.back(), change, 1e-9);
    EXPECT_THAT(at<QLabel>("reading").text().toStdString(), HasSubstr("Higher is better"));
    pick(at("measure"), "NC1");
    EXPECT_THAT(panel("layers_0").note, HasSubstr("their vectors are not kept"));
    show_page("Training");
    EXPECT_EQ(state().pooling(), "cls");
}

TEST_F(Answers, ExamplesCountEveryTickedRun) {
    show_page("Maps");
    const auto right = times_right(workspace().read_runs());
    auto& table = at<QTableView>("examples");
    pick(at("filter_examples"), "Right in every run");
    wait_until([&] { return table.model()->rowCount() == std::ranges::count(right, 4); });
    pick(at("filter_examples"), "Wrong in every run");
    wait_until([&] { return table.model()->rowCount() == std::ranges::count(right, 0); });

    auto selection = state().source().selection;
    selection.shown[run_of("repina-i", 2).id] = false;
    state().select_runs(selection);
    const auto ticked = times_right({run_of("std", 1), run_of("std", 2), run_of("repina-i", 1)});
    pick(at("filter_examples"), "Right in every run");
    wait_until([&] { return table.model()->rowCount() == std::ranges::count(ticked, 3); });

    click("confusion");
    auto& cells = at<QTableWidget>("confusion_cells");
    wait_until([&] { return cells.rowCount() == 2; });
    const auto plain = times_right({run_of("std", 1), run_of("std", 2)});
    EXPECT_EQ(cells.item(0, 0)->text().toDouble() + cells.item(1, 1)->text().toDouble(),
              std::reduce(plain.begin(), plain.end()) / 2.0);
    std::ptrdiff_t selected = 0;
    for (const int label : {0, 1}) {
        click(*cells.viewport(), cells.visualItemRect(cells.item(label, label)).center());
        selected += std::count(state().selection().examples.begin(), state().selection().examples.end(), true);
    }
    EXPECT_EQ(selected, std::ssize(plain) - std::ranges::count(plain, 0));
}

TEST_F(Answers, AnArrangedTableIsSavedAndReported) {
    show_page("Results");
    click("arrange_table");
    auto& columns = at<QListWidget>("table_columns");
    for (int column = 3; column < columns.count(); ++column) {
        columns.item(column)->setCheckState(Qt::Unchecked);
    }
    auto& names = at<QTableWidget>("table_names");
    names.item(names.findItems("STD++", Qt::MatchExactly).at(0)->row(), 1)->setText("Plain");
    at<QSpinBox>("table_digits").setValue(3);
    QTest::keyClick(&at("table_transposed"), Qt::Key_Space);
    click("save_table");

    ASSERT_EQ(output_of(EIGENSCOPE_PROGRAM, {"report", workspace_path(), "--out", bench / "report"}).status, 0);
    const std::string latex = read_file(bench / "report/saved/comparison.tex");
    EXPECT_THAT(latex, HasSubstr("\\begin{table}"));
    EXPECT_THAT(latex, HasSubstr(" & Pre-trained & Plain & REPINA-I \\\\"));
    EXPECT_THAT(latex, HasSubstr(fmt::format("{:.3f}", 50 * (run_of("std", 1).score("eval", "accuracy") +
                                                             run_of("std", 2).score("eval", "accuracy")))));
    EXPECT_THAT(latex, testing::Not(HasSubstr("RankMe &")));
}

TEST_F(Answers, NotesAndTagsAreKeptAndFilterTheList) {
    click_run(1);
    window->findChild<QAction*>("note")->trigger();
    type(at("run_tags"), "#keep, paper");
    type(at("run_note"), "an odd curve");
    click("save_note");
    wait_until([&] { return !state().contents().notes.empty(); });
    EXPECT_EQ(workspace().read_run_notes().at(state().chosen_runs().at(0)),
              (store::RunNote{"an odd curve", {"keep", "paper"}}));
    for (const auto& [words, rows] : {std::pair("#keep", 1), {"#kee", 0}, {"odd", 1}, {"", 4}}) {
        type(at("filter_runs"), words);
        EXPECT_EQ(at<QListView>("runs").model()->rowCount(), rows) << words;
    }
}

TEST_F(Answers, AFinishedStudyOpensInTheFormAsFinished) {
    window->findChild<QAction*>("settings")->trigger();
    wait_until([&] { return at<QLabel>("verdict").text().contains("Ready"); });
    EXPECT_THAT(at<QTextBrowser>("verdict_detail").toPlainText().toStdString(), HasSubstr("4 runs, all finished"));
    for (const QLabel* label : window->findChildren<QLabel*>()) {
        EXPECT_FALSE(label->text().contains("unsaved"));
    }
}

} // namespace
} // namespace eigenscope::test
