#include "core/base/files.hpp"
#include "core/results/recipes/later_runs.hpp"
#include "core/results/recipes/layouts.hpp"
#include "core/store/control.hpp"
#include "tests/widgets/window_fixture.hpp"

#include <QClipboard>
#include <QFileDialog>
#include <QListView>
#include <QMessageBox>
#include <QSlider>
#include <QTableWidget>
#include <QToolTip>

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

class Explorer : public Window {
protected:
    void SetUp() override { open_finished_study(); }

    store::SplitSnapshot snapshot_of(const std::string& method, int seed, int step) const {
        return store::read_snapshot(workspace().run(run_of(method, seed).id).snapshot_path(step), "eval");
    }

    std::vector<int> snapshot_steps() const { return workspace().run(run_of("std", 1).id).snapshot_steps(); }
};

TEST_F(Explorer, CurvesGroupSeedsAndFollowTheControls) {
    const double first = run_of("std", 1).diversity.at("eval").mean.rankme;
    const double second = run_of("std", 2).diversity.at("eval").mean.rankme;
    pick(at("pooling"), "[MEAN]");
    EXPECT_NEAR(panel("training_5").series[0].y.back(), (first + second) / 2, 1e-12);
    EXPECT_NEAR(panel("training_5").series[0].spread.back(), std::abs(first - second) / std::sqrt(2), 1e-12);
    hover(view("training_5"), view("training_5").frame().area.topRight() + QPointF(-4, 9));
    EXPECT_THAT(QToolTip::text().toStdString(), HasSubstr(widgets::number_text((first + second) / 2) + " ± "));

    auto& runs = at<QListView>("runs");
    click(*runs.viewport(), runs.visualRect(runs.model()->index(0, 0)).topLeft() + QPoint(16, 14));
    EXPECT_EQ(panel("training_5").series[0].y.back(), second);

    pick(at("quantity", &at("training_0")), "CKA to pre-trained");
    EXPECT_EQ(panel("training_0").series[0].y.back(),
              snapshot_of("std", 2, snapshot_steps().back()).mean_spectra.back().cka);
    click(at("log", &at("training_0")));
    EXPECT_TRUE(panel("training_0").y.log);

    widgets::PanelView& curve = view("training_0");
    const double whole = curve.frame().limits.x.size();
    QTest::wheelEvent(window->windowHandle(), curve.mapTo(window.get(), curve.rect().center()), {0, 120});
    EXPECT_LT(curve.frame().limits.x.size(), whole);

    reopen_window();
    window->open_workspace(workspace_path());
    show_page("Training");
    EXPECT_EQ(panel("training_0").y.label, "CKA to pre-trained of [CLS]");
}

TEST_F(Explorer, RetentionIsBesideTheLoss) {
    const auto stored = [&](int seed, int step, const std::string& name) {
        return 100 * run_of("std", seed).evaluated.at({"retention", "", "general", step, name});
    };
    const auto mean = [&](const std::string& name) {
        return (stored(1, store::last_step, name) + stored(2, store::last_step, name)) / 2;
    };
    const widgets::Panel& retention = panel("training_1");
    EXPECT_GT(retention.series[0].x.size(), 2U);
    EXPECT_NEAR(retention.series[0].y.back(), mean("ndcg_10"), 1e-9);
    EXPECT_EQ(retention.series.back().key.label, "Pre-trained");
    EXPECT_NEAR(retention.series.back().y.back(), stored(1, 0, "ndcg_10"), 1e-9);
    EXPECT_NEAR(panel("training_4").series[0].y.back(), mean("neighbours_kept"), 1e-9);
}

TEST_F(Explorer, TheSliderAndTheHeatMapChooseTheSpectrum) {
    const std::vector<int> steps = snapshot_steps();
    ASSERT_EQ(steps.size(), 3U);
    auto& slider = at<QSlider>("step");
    drag(slider, {{slider.width() - 6.0, slider.height() / 2.0}, slider.rect().center()});
    EXPECT_THAT(panel("training_3").note, HasSubstr(fmt::format("step {},", steps[1])));
    click("play_steps");
    wait_until([&] { return state().step() == results::last_step; });

    show_page("Layers");
    pick(at("measure"), "Mean norm");
    pick(at("scaling"), "Value");
    pick(at("seeds"), "One seed");
    pick(at("pooling"), "[CLS]");
    const auto plain = snapshot_of("std", 1, steps[1]).cls_spectra[1];
    const auto repina = snapshot_of("repina-i", 1, steps[1]).cls_spectra[1];
    constexpr std::size_t layer_1_at_step_1 = 4;
    EXPECT_EQ(panel("layers_1").values.at(layer_1_at_step_1), repina.mean_norm);
    EXPECT_EQ(panel("layers_2").values.at(layer_1_at_step_1), repina.mean_norm - plain.mean_norm);
    EXPECT_EQ(panel("layers_0").scale->high, panel("layers_1").scale->high);
    pick(at("scaling"), "Change since step 0");
    EXPECT_NEAR(panel("layers_1").values.at(layer_1_at_step_1),
                100 * (repina.mean_norm / snapshot_of("repina-i", 1, 0).cls_spectra[1].mean_norm - 1), 1e-9);
    click(view("layers_1"), view("layers_1").frame().to_canvas(1, 1));
    EXPECT_EQ(panel("layers_3").series.at(1).y, std::vector(repina.gram.begin(), repina.gram.begin() + 20));
    EXPECT_EQ(state().step(), steps[1]);

    show_page("Measures");
    auto& cells = at<QTableWidget>("cells");
    wait_until([&] { return cells.rowCount() == std::ssize(analysis::measures()); });
    EXPECT_EQ(cells.horizontalHeaderItem(6)->text().toStdString(), fmt::format("STD++, step {}", steps[1]));
    const int row = cells.findItems("GM-5", Qt::MatchExactly).at(0)->row();
    EXPECT_THAT(cells.item(row, 0)->toolTip().toStdString(), HasSubstr("geometric mean"));
    EXPECT_EQ(cells.horizontalHeaderItem(7)->text(), "Change (%)");
}

TEST_F(Explorer, ASavedFigureIsRedrawnWithLaterRuns) {
    panel("training_0");
    click(at("export_panel", &at("training_0")));
    pick(at("preset"), "ACL page width");
    type(at("legend_STD++"), "=Baseline");
    type(at("y label"), "Cross-entropy");
    type(at("figure_name"), "loss");
    click("copy_figure");
    wait_until([] { return !QApplication::clipboard()->image().isNull(); });
    EXPECT_NEAR(QApplication::clipboard()->image().width(), 16 / 2.54 * 300, 3);
    QTest::keyClick(&at("method_REPINA-I"), Qt::Key_Space);
    click("save_recipe");
    wait_until([&] { return std::filesystem::exists(workspace_path() / "figures/loss.json"); });
    click("close");

    show_page("Maps");
    click("map_grid");
    for (int pane = 0; pane < 6; ++pane) {
        panel(QString("maps_%1").arg(pane));
    }
    click("export_page");
    click("save_recipe");
    wait_until([&] { return std::filesystem::exists(workspace_path() / "figures/maps.json"); });

    const auto study = bench.write("study.toml", read_file(bench / "study.toml") + "[[method]]\nname = 'wc'\n");
    ASSERT_EQ(output_of(EIGENSCOPE_PROGRAM, {"run", study, "--workspace", workspace_path()}).status, 0);
    const Output report = output_of(EIGENSCOPE_PROGRAM, {"report", workspace_path(), "--out", bench / "report"});
    ASSERT_EQ(report.status, 0) << report.error;
    const std::string numbers = read_file(bench / "report/saved/loss-plotted.csv");
    EXPECT_THAT(numbers, HasSubstr("Cross-entropy,'=Baseline,1,"));
    EXPECT_THAT(numbers, HasSubstr("Cross-entropy,WC,1,"));
    EXPECT_THAT(numbers, testing::Not(HasSubstr("REPINA-I")));
    const std::string points = read_file(bench / "report/saved/maps-plotted.csv");
    EXPECT_LT(points.find("REPINA-I, seed 1 [CLS]"), points.find("WC, seed 1 [CLS]"));
    EXPECT_LT(points.find("WC, seed 1 [CLS]"), points.find("Pre-trained [MEAN]"));
    EXPECT_THAT(points, HasSubstr("WC, seed 1 [MEAN]"));
    for (const char* name : {"comparison.csv", "comparison.md", "comparison.tex", "training.pdf", "spectrum.svg",
                             "maps.png", "layers.pdf"}) {
        EXPECT_TRUE(std::filesystem::exists(bench / "report" / name)) << name;
    }

    write_file(workspace_path() / "figures/typo.json",
               R"({"scope": {"study": "test"}, "panels": [{"smothing": 0.5}]})");
    const Output refused = output_of(EIGENSCOPE_PROGRAM, {"report", workspace_path(), "--out", bench / "again"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.error, HasSubstr("did you mean 'smoothing'"));
    EXPECT_TRUE(std::filesystem::exists(bench / "again/saved/loss.pdf"));
}

TEST_F(Explorer, AFailedExportCannotGoUnseen) {
    panel("training_0");
    click(at("export_panel", &at("training_0")));
    write_file(workspace_path() / "figures", "a file where the folder should be");
    QWidget& dialog = at("export_dialog");
    // The events go straight to the widgets, so that the write's result is not handled between them.
    QTest::mouseClick(&at("save_recipe"), Qt::LeftButton);
    QTest::keyClick(&dialog, Qt::Key_Escape);
    at("close");
    EXPECT_THAT(at<QLabel>("export_status").text().toStdString(), HasSubstr("figures"));
}

TEST_F(Explorer, ASavedPaneMovesToTheRunThatReplacesItsOwn) {
    results::FigureSpec spec = results::layer_layout(state().contents(), state().source().selection, 9);
    spec.methods.emplace();
    spec = results::for_saving(state().contents(), spec);
    store::delete_runs(workspace(), {run_of("std", 1).id});
    const results::FigureSpec later = results::with_later_runs(*results::read_contents(workspace()), spec);
    ASSERT_EQ(later.panels.size(), 2U);
    EXPECT_EQ(later.panels[0].run, run_of("std", 2).id);
    EXPECT_EQ(later.panels[1].run, run_of("repina-i", 1).id);
}

TEST_F(Explorer, SnapshotsThatArriveAfterTheRecordAreSeen) {
    const std::string id = run_of("std", 1).id;
    const auto file = workspace().run(id).snapshot_path(snapshot_steps().back());
    std::filesystem::rename(file, bench / "aside.h5");
    wait_until([&] { return state().contents().run(id).snapshots.size() == 2; });
    std::filesystem::rename(bench / "aside.h5", file);
    wait_until([&] { return state().contents().run(id).snapshots.size() == 3; });
}

TEST_F(Explorer, AnExportDoesNotReplaceTheStudysData) {
    const std::filesystem::path data = state().study()->data_hashes.begin()->first;
    const auto before = read_file(data);
    window->findChild<QAction*>("export_values")->trigger();
    window->findChild<QFileDialog*>()->setOption(QFileDialog::DontConfirmOverwrite);
    answer_file_dialog(data);
    const auto* refusal = window->findChild<QMessageBox*>();
    ASSERT_NE(refusal, nullptr);
    EXPECT_THAT(refusal->text().toStdString(), HasSubstr("so it is not replaced"));
    EXPECT_EQ(read_file(data), before);
}

TEST_F(Explorer, NamesDamageAndExportsTheValuesThatTheCommandPrints) {
    window->findChild<QAction*>("export_values")->trigger();
    EXPECT_EQ(save_as("values.csv"), output_of(EIGENSCOPE_PROGRAM, {"values", workspace_path()}).out);

    std::filesystem::remove(workspace().run(run_of("std", 1).id).snapshot_path(snapshot_steps().back()));
    wait_until([&] { return !state().contents().run(run_of("std", 1).id).damage.empty(); });
    show_page("Results");
    EXPECT_THAT(at<QLabel>("banner_text").text().toStdString(), HasSubstr(".h5 is missing"));
}

TEST_F(Explorer, NamesAndRecipesOfALaterReleaseAreRefused) {
    const auto spec = bench.write("later.json", R"({"format_version": 99, "scope": {}, "panels": [], "new": 1})");
    EXPECT_THAT(input_error_of([&] { results::read_figure(spec); }), HasSubstr("has format version 99"));
    write_file(workspace_path() / "names.json", R"({"format_version": 99, "names": {}})");
    EXPECT_THAT(at<QLabel>("banner_text").text().toStdString(), HasSubstr("names.json has format version 99"));
}

TEST_F(Window, ALossThatIsNotFiniteMarksItsStep) {
    const StudyParts study{.training = "epochs = 2\nlearning_rate = 1e30"};
    EXPECT_EQ(
        output_of(EIGENSCOPE_PROGRAM, {"run", bench.write("study.toml", study.text()), "--workspace", workspace_path()})
            .status,
        1);
    window->open_workspace(workspace_path());
    show_page("Training");
    const widgets::Panel& loss = panel("training_0");
    ASSERT_EQ(loss.stops.size(), 1U);
    EXPECT_EQ(loss.stops[0].x, loss.series.at(0).x.back() + 1);
    hover(view("training_0"), view("training_0").frame().area.topRight() + QPointF(-4, 9));
    EXPECT_THAT(QToolTip::text().toStdString(), HasSubstr("not finite"));
}

TEST(Memo, ForgetsTheLeastRecentlyUsedBeyondItsBudget) {
    results::Memo<std::string> memo(6, [](const std::string& text) { return text.size(); });
    const auto get = [&](const std::string& key, const std::string& fresh) {
        return *memo.get(key, [&] { return fresh; });
    };
    get("a", "one");
    get("b", "two");
    EXPECT_EQ(get("a", "new"), "one");
    get("c", "six");
    EXPECT_EQ(get("a", "new"), "one");
    EXPECT_EQ(get("b", "new"), "new");
}

} // namespace
} // namespace eigenscope::test
