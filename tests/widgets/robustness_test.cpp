#include "core/base/files.hpp"
#include "core/results/figures/label_colour.hpp"
#include "tests/widgets/window_fixture.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QListWidget>
#include <QTableWidget>

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

class RobustnessTab : public Window {
protected:
    /// Runs STD++ with the training file as a challenge set named "hard", and opens the Robustness page.
    void open_with_challenge_set() {
        const StudyParts study{.task = "train_size = 48\n[task.splits.hard]\npath = 'train.tsv'\nsize = 30"};
        const Output run = output_of(EIGENSCOPE_PROGRAM,
                                     {"run", bench.write("study.toml", study.text()), "--workspace", workspace_path()});
        ASSERT_EQ(run.status, 0) << run.error;
        window->open_workspace(workspace_path());
        show_page("Robustness");
    }

    bool lists(const QString& words) {
        return !at<QListWidget>("result_list").findItems(words, Qt::MatchContains).isEmpty();
    }
};

TEST_F(RobustnessTab, MapsEachSetWithItsAccuracyAndBothInOne) {
    open_with_challenge_set();
    click("show_challenge_maps");
    const store::RunRecord run = run_of("std", 1);
    const std::size_t eval_points = panel("challenge_0").scatter.points.size();
    EXPECT_THAT(panel("challenge_1").title,
                HasSubstr(fmt::format("hard {:.1f}%", 100 * run.scores.at("hard").at("accuracy"))));
    EXPECT_EQ(panel("challenge_1").scatter.points.size(), 30);
    pick(at("challenge_pooling"), "[MEAN]");
    EXPECT_THAT(panel("challenge_1").title,
                HasSubstr(fmt::format(
                    "hard {:.1f}%", 100 * run.evaluated.at({"from_mean", "", "hard", store::last_step, "accuracy"}))));

    pick(at("challenge_sets"), "All sets in one map");
    const widgets::Scatter joint = panel("challenge_0").scatter;
    ASSERT_EQ(joint.points.size(), eval_points + 30);
    for (std::size_t point = 0; point < joint.points.size(); ++point) {
        const widgets::Key& key = joint.keys.at(joint.groups[point]);
        EXPECT_EQ(key.marker, point < eval_points ? 0 : 1);
        EXPECT_EQ(key.colour, joint.rows->at(joint.examples[point]).label == "bad" ? 0 : 1);
    }

    const Output report = output_of(EIGENSCOPE_PROGRAM, {"report", workspace_path(), "--out", bench / "report"});
    ASSERT_EQ(report.status, 0) << report.error;
    EXPECT_TRUE(std::filesystem::exists(bench / "report/challenge-maps.pdf"));
    EXPECT_THAT(read_file(bench / "report/joint-maps-plotted.csv"), HasSubstr("good (hard)"));
}

TEST_F(RobustnessTab, MapsEveryModelOnEverySet) {
    const auto study =
        bench.write("study.toml", "model = ['model', 'trainer/checkpoint-20']\n[[task]]\nname = 'mood'\n"
                                  "eval = 'eval.tsv'\n[task.splits.hard]\npath = 'train.tsv'\nsize = 30\n"
                                  "[[method]]\nname = 'std'\nepochs = 0");
    const Output run = output_of(EIGENSCOPE_PROGRAM, {"run", study, "--workspace", workspace_path()});
    ASSERT_EQ(run.status, 0) << run.error;
    window->open_workspace(workspace_path());
    show_page("Robustness");
    click("show_challenge_maps");
    EXPECT_THAT(panel("challenge_0").title, testing::StartsWith("model, STD++: eval"));
    EXPECT_THAT(panel("challenge_3").title, testing::StartsWith("checkpoint-20, STD++: hard "));
    EXPECT_EQ(panel("challenge_3").scatter.points.size(), 30);

    // Nothing was trained, so a curve over steps would be one point.
    ASSERT_EQ(output_of(EIGENSCOPE_PROGRAM, {"report", workspace_path(), "--out", bench / "report"}).status, 0);
    std::vector<std::string> files;
    for (const auto& file : std::filesystem::directory_iterator(bench / "report")) {
        files.push_back(file.path().filename());
    }
    EXPECT_THAT(files, testing::Contains(testing::StartsWith("spectrum")));
    EXPECT_THAT(files, testing::Each(testing::Not(testing::StartsWith("training"))));
}

TEST_F(RobustnessTab, RunsAndCancelsDirectProbe) {
    open_with_challenge_set();
    click("show_directprobe");
    pick(at("probe_split"), "hard");
    // The clicks go straight to the button, so that DirectProbe's result is not handled between them.
    QWidget& button = at("run_probe");
    QTest::mouseClick(&button, Qt::LeftButton);
    QTest::mouseClick(&button, Qt::LeftButton);
    EXPECT_EQ(at<QLabel>("probe_status").text(), "Cancelled.");

    click("run_probe");
    QString words;
    for (const QLabel* label : at("clusters").findChildren<QLabel*>()) {
        words += label->text();
    }
    EXPECT_THAT(words.toStdString(), HasSubstr("2 clusters among n = 30 rows in d = 32 dimensions"));
    EXPECT_THAT(words.toStdString(), HasSubstr("separable under any labelling"));
    const widgets::Scatter scatter = panel("directprobe_0").scatter;
    ASSERT_EQ(scatter.points.size(), 30);
    for (std::size_t point = 0; point < scatter.points.size(); ++point) {
        EXPECT_THAT(scatter.keys.at(scatter.groups[point]).label,
                    testing::EndsWith(": " + scatter.rows->at(scatter.examples[point]).label));
    }
}

TEST_F(RobustnessTab, ASelectionOnTheMapsLeavesDirectProbesAlone) {
    open_with_challenge_set();
    click("show_directprobe");
    panel("directprobe_0");
    const auto picture = [&] {
        wait_until([&] { return view("directprobe_0").is_current(); });
        return view("directprobe_0").grab().toImage();
    };
    const QImage before = picture();
    std::vector<bool> first(40);
    first[0] = true;
    state().select({"eval", first});
    EXPECT_TRUE(picture() == before);
}

TEST_F(RobustnessTab, OneButtonRetrainsTheHeads) {
    open_with_challenge_set();
    wait_until([&] { return lists("by label"); });
    EXPECT_FALSE(
        run_of("std", 1).evaluated.contains({"retrained_heads", "none", "eval", store::last_step, "accuracy"}));
    click("decouple");
    wait_until([&] { return lists("share"); });
}

TEST(LabelColour, IsTheSameOnEverySplit) {
    store::RunRecord run;
    run.configuration.task.splits["eval"].label_names = {"contradiction", "entailment", "neutral"};
    run.configuration.task.splits["adversarial"].label_names = {"entailment", "non-entailment"};
    EXPECT_EQ(results::label_colour(run, "entailment", -1), 1);
    EXPECT_GT(results::label_colour(run, "non-entailment", -1), 2);
    EXPECT_EQ(results::label_colour(run, "(no label)", -1), -1);
}

TEST(Commands, DirectProbePrintsTheContractsFields) {
    const ScratchFolder folder;
    const auto write_line = [&](const std::string& name, const std::vector<float>& values, std::vector<int> labels,
                                std::vector<std::string> names) {
        Matrix vectors(values.size(), 1);
        vectors.values = values;
        store::write_embedding_set(folder / name,
                                   {.cls = vectors, .label = std::move(labels), .label_names = std::move(names)});
        return (folder / name).string();
    };
    const auto set = write_line("set.h5", {0, 1, 10, 11, 5, 6}, {0, 0, 0, 0, 1, 1}, {"a", "b"});
    // This file numbers its labels the other way round.
    const auto asked = write_line("asked.h5", {2, 4, 9, 5.5}, {1, 0, 1, 1}, {"b", "a"});
    const Output output = output_of(EIGENSCOPE_PROGRAM, {"directprobe", set, "--predict", asked, "--json"});
    ASSERT_EQ(output.status, 0) << output.error;
    const QJsonDocument json = QJsonDocument::fromJson(QByteArray::fromStdString(output.out));
    EXPECT_EQ(json["clusters"], 3);
    EXPECT_EQ(json["assignment"].toArray(), QJsonArray({0, 0, 1, 1, 2, 2}));
    EXPECT_EQ(json["distances"].toArray().size(), 2);
    EXPECT_EQ(json["distances"][1]["a"], 1);
    EXPECT_EQ(json["distances"][1]["b"], 2);
    EXPECT_NEAR(json["distances"][1]["distance"].toDouble(), 4, 1e-6);
    EXPECT_EQ(json["predictions"][3]["label"], "b");
    EXPECT_EQ(json["accuracy"], 0.75);

    const Output relabelled = output_of(
        EIGENSCOPE_PROGRAM, {"directprobe", set, "--labels", folder.write("labels.txt", "x\nx\ny\ny\ny\ny\n")});
    EXPECT_THAT(relabelled.out, testing::ContainsRegex("Clusters +2\n"));
    const Output unlabelled =
        output_of(EIGENSCOPE_PROGRAM, {"directprobe", write_line("bare.h5", {0, 1}, {-1, -1}, {})});
    EXPECT_EQ(unlabelled.status, 2);
    EXPECT_THAT(unlabelled.error, HasSubstr("--labels"));
}

} // namespace
} // namespace eigenscope::test
