#include "core/spec/methods.hpp"
#include "tests/form/form_fixture.hpp"

#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>
#include <QScrollArea>
#include <QScrollBar>
#include <QTableWidget>
#include <QWheelEvent>

namespace eigenscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST_F(Form, ANewcomerGoesFromBlankToLaunch) {
    EXPECT_EQ(verdict_detail(), "Choose a model.\nAdd a task.");
    EXPECT_FALSE(at("launch").isEnabled());

    type("study_name", "first try");
    type("model_0", folder / "model");
    click("add_own_task");
    answer_file_dialog(folder / "pets/train.tsv");
    type("task_0/train_size", "16, 24");
    click("tick_repina-mlp");
    type("seeds", "1-2");
    type("training/epochs", "2");
    type("workspace", folder / "runs here");
    ASSERT_EQ(verdict(), "Ready to launch") << verdict_detail();
    // 2 sizes × 4 methods × 2 seeds
    EXPECT_THAT(verdict_detail(), HasSubstr("16 runs"));
    EXPECT_FALSE(std::filesystem::exists(folder / "runs here"));

    const QSignalSpy launches(&form, &form::StudyForm::launch_requested);
    click("launch");
    ASSERT_EQ(launches.size(), 1);
    EXPECT_FALSE(at("launch").isEnabled());
    EXPECT_TRUE(std::filesystem::equivalent(launches[0][1].toString().toStdString(), folder / "runs here"));
    const auto study = study::read_study_file(launches[0][0].toString().toStdString());
    EXPECT_EQ(study.name, "first try");
    EXPECT_THAT(study.models, ElementsAre(folder / "model"));
    EXPECT_THAT(study.seeds, ElementsAre(1, 2));
    ASSERT_EQ(study.tasks.size(), 1);
    EXPECT_EQ(study.tasks[0].name, "pets");
    EXPECT_EQ(study.tasks[0].eval, folder / "pets/dev.tsv");
    EXPECT_THAT(study.training.at("epochs"), ElementsAre(spec::Value(2)));
    EXPECT_EQ(study.methods.size(), 4);
}

TEST_F(Form, ALoneFileIsSplit) {
    std::filesystem::rename(folder / "pets/train.tsv", folder / "animals.tsv");
    click("add_own_task");
    answer_file_dialog(folder / "animals.tsv");
    EXPECT_EQ(verdict_detail(), "Choose a model.");
    EXPECT_THAT(toml(), HasSubstr("eval_fraction = 0.2"));
    EXPECT_EQ(text_at("task_0/train_rows"), "32");
    EXPECT_EQ(text_at("task_0/eval_rows"), "8");
}

TEST_F(Form, ColumnsAreGuessedAndChangedByTheirHeadings) {
    load_study();
    ASSERT_EQ(verdict(), "Ready to launch") << verdict_detail();
    auto& table = at<QTableWidget>("task_0/preview");
    EXPECT_EQ(table.horizontalHeaderItem(1)->text(), "Text: sentence");
    EXPECT_EQ(table.horizontalHeaderItem(3)->text(), "Label: label");
    EXPECT_EQ(table.item(1, 1)->text(), "the dog number 1 sleeps");

    auto* header = table.horizontalHeader();
    QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, QPoint(header->sectionViewportPosition(2) + 15, 8));
    pick(at<QMenu>("column_roles"), "Use as the label");
    ASSERT_EQ(verdict(), "Ready to launch") << verdict_detail();
    EXPECT_THAT(toml(), HasSubstr("text = \"sentence\"\nlabel = \"remark\""));
    EXPECT_EQ(table.horizontalHeaderItem(2)->text(), "Label: remark");
    EXPECT_EQ(table.horizontalHeaderItem(3)->text(), "label");
    EXPECT_THAT(text_at("task_0/train_classes"), HasSubstr("seen indoors"));
}

TEST_F(Form, EveryDeclaredParameterHasAFieldWithItsHelp) {
    for (const auto& method : spec::methods()) {
        const auto name = QString::fromStdString(method.name);
        if (!at<QCheckBox>("tick_" + name).isChecked()) {
            click("tick_" + name);
        }
        for (const auto& parameter : method.parameters({})) {
            const auto& field = at("method_" + name + '/' + QString::fromStdString(parameter.name) + "_field");
            EXPECT_TRUE(field.isVisible()) << method.name << ' ' << parameter.name;
            EXPECT_TRUE(field.toolTip().contains(QString::fromStdString(parameter.help).toHtmlEscaped()));
        }
    }
    const auto study = study::parse_study_file(toml(), folder / "shown.toml");
    EXPECT_TRUE(std::ranges::equal(study.methods, spec::methods(), {}, &study::MethodEntry::name, &spec::Method::name));
}

TEST_F(Form, ThePapersGridIsOneClickAndSuitsTheModel) {
    load_study();
    type("task_0/train_size", "20");
    click("method_repina-i/paper_grid");
    ASSERT_EQ(verdict(), "Ready to launch") << verdict_detail();
    EXPECT_EQ(remark_at("method_repina-i/lambda"), "0.01, 0.05, 0.1, 0.5");
    // Layers 5, 10 and 20 of 24 become 1, 1 and 3 of 3.
    EXPECT_EQ(remark_at("method_repina-i/layer"), "1, 3");
    // (1 + 4 × 2) settings × 2 seeds
    EXPECT_THAT(verdict_detail(), HasSubstr("18 runs"));
}

TEST_F(Form, AMethodIsCombinedFromAMenuThatSaysWhatCannotBe) {
    load_study();
    pick_from("method_repina-i/combine", {"combine_lora"});
    type("method_repina-i/with_0/rank", "2");
    ASSERT_EQ(verdict(), "Ready to launch") << verdict_detail();
    EXPECT_THAT(toml(), HasSubstr("with = [{ name = \"lora\", rank = 2 }]"));

    pick_from("method_repina-i/combine", {"combine_wc"});
    EXPECT_EQ(verdict(), "The study cannot run");
    EXPECT_THAT(verdict_detail(), HasSubstr("lora freezes the pre-trained weights"));
    click("method_repina-i/with_1/remove_combination");
    EXPECT_EQ(verdict(), "Ready to launch") << verdict_detail();

    click("tick_wc");
    const auto* refused = at("method_wc").findChild<QAction*>("combine_lora");
    EXPECT_THAT(refused->toolTip().toStdString(), HasSubstr("Cannot be combined with this method: lora freezes"));
}

TEST_F(Form, AMethodRunsTwiceWithItsOwnTitleAndTraining) {
    load_study();
    click("method_repina-i/duplicate");
    EXPECT_EQ(verdict(), "The study cannot run");
    EXPECT_THAT(verdict_detail(), HasSubstr("give it a title"));

    click("method_repina-i_2/more_method");
    type("method_repina-i_2/title", "Slow");
    type("method_repina-i_2/learning_rate", "1e-5");
    ASSERT_EQ(verdict(), "Ready to launch") << verdict_detail();
    EXPECT_THAT(verdict_detail(), HasSubstr("6 runs"));
    EXPECT_THAT(toml(), HasSubstr("title = \"Slow\"\nlearning_rate = 1e-05"));

    click("method_repina-i_2/more_method");
    EXPECT_EQ(text_at("method_repina-i_2/more_method_summary"), "Title: Slow  ·  Learning rate: 1e-5");
}

TEST_F(Form, AFurtherSplitTakesALabelMap) {
    folder.write("wild.csv", "text,label\nthe cat sleeps,feline\nthe dog sleeps,canine\n");
    load_study();
    click("task_0/more_splits");
    click("task_0/add_split");
    type("split_0/split_name", "wild");
    type("split_0/path", "wild.csv");
    EXPECT_THAT(verdict_detail(), HasSubstr("label_map"));
    type("split_0/label_map", "cat = feline, dog = canine");
    EXPECT_EQ(verdict(), "Ready to launch") << verdict_detail();
    EXPECT_THAT(toml(), HasSubstr("[task.splits.wild]\npath = \"wild.csv\""));

    click("task_0/add_split");
    type("split_1/split_name", "wild");
    EXPECT_THAT(remark_at("split_1/split_name"), HasSubstr("another split is called 'wild'"));
    EXPECT_THAT(toml(), HasSubstr(R"(label_map = { cat = "feline", dog = "canine" })"));
}

TEST_F(Form, RemovingCanBeUndone) {
    load_study("lambda = 0.25\n");
    const auto before = toml();
    click("task_0/remove_task");
    EXPECT_THAT(toml(), Not(HasSubstr("[[task]]")));
    EXPECT_EQ(text_at("form_message"), "Removed the task pets.");
    click("undo");
    EXPECT_EQ(toml(), before);

    click("tick_repina-i");
    EXPECT_THAT(toml(), Not(HasSubstr("lambda")));
    click("undo");
    EXPECT_EQ(toml(), before);
    EXPECT_TRUE(at<QCheckBox>("tick_repina-i").isChecked());
}

TEST_F(Form, ScrollingOverAListLeavesItsValue) {
    load_study();
    const auto before = toml();
    auto* list = at("task_0/metric_field").findChild<QComboBox*>();
    QWheelEvent wheel({5, 5}, list->mapToGlobal(QPoint(5, 5)), {}, {0, -120}, {}, {}, Qt::NoScrollPhase, false);
    QCoreApplication::sendEvent(list, &wheel);
    EXPECT_EQ(toml(), before);
}

TEST_F(Form, FitsASmallScreenWithEverythingUnfolded) {
    load_study();
    form.resize(960, 600);
    for (const auto* part :
         {"more_rows", "more_splits", "add_split", "more_task_training", "more_training", "more_selection",
          "more_probing", "more_robustness", "more_bias", "more_imports", "more_storage"}) {
        click(part);
    }
    verdict();
    EXPECT_EQ(form.size(), QSize(960, 600));
    EXPECT_EQ(form.findChild<QScrollArea*>()->horizontalScrollBar()->maximum(), 0);
}

TEST_F(Form, ErrorsFollowThePalette) {
    type("seeds", "x");
    const auto lightness = [this] { return at("seeds_field/remark").palette().windowText().color().lightness(); };
    EXPECT_LT(lightness(), 128);
    const auto light = QApplication::palette();
    QApplication::setPalette(QPalette(QColor(40, 40, 40)));
    QCoreApplication::processEvents();
    EXPECT_GT(lightness(), 160);
    QApplication::setPalette(light);
}

} // namespace
} // namespace eigenscope::test
