// Tests the maps of regression and multi-label tasks, and predictions for new texts.

#include "core/base/files.hpp"
#include "tests/support/task_cases.hpp"
#include "tests/widgets/window_fixture.hpp"
#include "widgets/pages/map_view.hpp"

#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QTableView>

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

class NewTasks : public Window {
protected:
    void open_maps_of(const std::string& kind) {
        const auto study =
            "model = 'model'\n" + task_of_kind(kind) + "[training]\nlearning_rate = 1e-2\n[[method]]\nname = 'std'";
        const Output run =
            output_of(EIGENSCOPE_PROGRAM, {"run", bench.write("study.toml", study), "--workspace", workspace_path()});
        ASSERT_EQ(run.status, 0) << run.error;
        window->open_workspace(workspace_path());
        at("findings_text");
        show_page("Maps");
        wait_until([&] { return at<QTableView>("examples").model()->columnCount() == 5; });
    }

    store::EmbeddingSet last_set() const {
        const auto run = run_of("std", 1);
        return store::read_embedding_set(workspace().run(run.id).snapshot_path(run.total_steps));
    }
};

TEST_F(NewTasks, ScoresGetAScaleAndExamplesSortByError) {
    open_maps_of("regression");
    const auto set = last_set();
    ASSERT_TRUE(panel("maps_1").scale);
    EXPECT_EQ(*panel("maps_1").scale, (results::ColourScale{"Label", -0.5, 2}));
    EXPECT_THAT(panel("maps_1").values, testing::ElementsAreArray(set.target.values));

    std::vector<double> errors(set.target.rows);
    std::ranges::transform(set.target.values, set.estimate.values, errors.begin(),
                           [](float one, float other) { return std::abs(one - other); });
    auto& table = at<QTableView>("examples");
    QHeaderView& header = *table.horizontalHeader();
    click(*header.viewport(), QPointF(header.sectionViewportPosition(2) + 15, 8));
    const auto worst = std::ranges::max_element(errors) - errors.begin();
    wait_until([&] { return table.model()->index(0, 0).data().toInt() == worst; });
    EXPECT_THAT(table.model()->index(0, 2).data().toString().toStdString(), HasSubstr("off by"));
}

TEST_F(NewTasks, MapsColourByOneLabelOfTheSets) {
    open_maps_of("multi-label");
    pick(at("colour_by"), "Label good");
    wait_until([&] { return panel("maps_1").scatter.keys.size() == 2; });
    const auto& scatter = panel("maps_1").scatter;
    for (std::size_t point = 0; point < scatter.examples.size(); ++point) {
        EXPECT_EQ(scatter.keys[scatter.groups[point]].label == "good",
                  scatter.rows->at(scatter.examples[point]).label.find("good") != std::string::npos);
    }
}

TEST_F(NewTasks, ATypedTextIsPredictedAndPlacedAndSoIsAFile) {
    open_finished_study();
    show_page("Maps");
    click("map_grid");
    wait_until([&] { return at<QTableView>("examples").model()->columnCount() == 7; });
    const auto scatter = panel("maps_2").scatter;
    const store::Row& row = scatter.rows->at(scatter.examples[5]);
    type(at("typed_text"), row.text);
    QTest::keyClick(&at("typed_text"), Qt::Key_Return);
    const auto& map = dynamic_cast<widgets::MapView&>(view("maps_2"));
    wait_until([&] { return map.star().has_value(); });
    EXPECT_NEAR(map.star()->x, scatter.points[5].x, 0.5);
    EXPECT_NEAR(map.star()->y, scatter.points[5].y, 0.5);
    const auto set = last_set();
    EXPECT_THAT(
        at<QLabel>("typed_answer").text().toStdString(),
        testing::AllOf(HasSubstr("STD++, seed 1: " + set.label_names[set.prediction[5]]), HasSubstr("REPINA-I")));

    window->findChild<QAction*>("predict")->trigger();
    at<QLineEdit>("predict_file").setText(widgets::qt((bench / "eval.tsv").string()));
    click("start_predicting");
    const auto run = workspace().run(at<widgets::Chooser>("predict_run").key()).path();
    EXPECT_EQ(save_as("predictions.csv"),
              output_of(EIGENSCOPE_PROGRAM, {"predict", bench / "eval.tsv", "--model", run}).out);
}

TEST_F(NewTasks, AFurtherTypedTextLoadsNoModelUnlessItsRunHasChanged) {
    open_finished_study();
    const auto run = run_of("std", 1);
    const auto folder = workspace().run(run.id);
    launch::TextEngine engine(std::filesystem::path(EIGENSCOPE_PROGRAM).replace_filename("eigenscope-engine"),
                              workspace_path());
    const auto ask = [&](const std::string& text, const std::stop_token& stop = {}) {
        return engine.ask(fmt::format(R"({{"run": "{}", "step": {}, "text": "{}"}})", run.id, run.total_steps, text),
                          stop);
    };
    const auto first = ask("good");
    EXPECT_THAT(first, HasSubstr("prediction"));
    write_file(folder.checkpoint_path(), "damaged");
    // The reply to a cancelled request must not be mistaken for the reply to the next one.
    const std::stop_source cancelled;
    cancelled.request_stop();
    EXPECT_THROW(ask("good good good", cancelled.get_token()), Cancelled);
    EXPECT_EQ(ask("good"), first);
    EXPECT_THAT(ask("good good good"), testing::AllOf(HasSubstr("prediction"), testing::Ne(first)));
    folder.write(run);
    EXPECT_THAT(ask("good"), testing::AllOf(HasSubstr("problem"), HasSubstr("checkpoint.h5")));
}

} // namespace
} // namespace eigenscope::test
