#include "core/base/files.hpp"
#include "core/study/templates/templates.hpp"
#include "tests/form/form_fixture.hpp"

#include <QMessageBox>

namespace eigenscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Every key of a study file, in the writer's own order and spelling.
constexpr std::string_view every_key = R"(name = "all of it"
model = ["./model", "owner/name@main"]
seeds = [3, 1, 2]
select = []
select_seeds = [1]
select_by = "retention"
successful_seeds = 3
max_seeds = 9
baseline = "Mine"
probe = true
probe_train_size = 30
decouple = true
direct_probe = true
jobs = 2
on = "slurm"
data_folder = "glue"

[[task]]
name = "pets"
train = "pets/train.tsv"
text = ["a, b", "2+3"]
label = " label#"
header = true
quoted = false
skip_bad_rows = true
metric = "f1"
positive = "cat"
head_labels = ["dog", "cat"]
train_size = [8, 0]
label_noise = [0.0, 0.1]
data_seed = [4, 5]
holdout_size = 0
eval_size = 7
eval_fraction = 0.25
group_by = "id"
drop_duplicates = true
breakdown = "id"

[task.training]
epochs = [1, 2]

[task.splits.other]
task = "second"
size = 5

[task.splits."wild ones"]
path = "wild.csv"
text = "text"
label = "label"
header = false
label_map = { "a dog" = "canine", cat = "x=y" }
merge = "sum"

[[task]]
name = "second"
eval = "pets/dev.tsv"
per_class = [2, 4]
fine_tune = false
query_prompt = "query: "
document_prompt = " passage: "
corpus_size = 50

[task.training]
max_length = 20

[training]
dropout = [0.0, 0.1]
learning_rate = 3e-05
precision = "fp32"
shuffle = [true, false]

[[method]]
name = "repina-mlp"
title = "Mine"
tasks = "pets"
select = ["lambda"]
depth = 99
lambda = "paper"
weight_decay = 1.0

[[method]]
name = "std"

[[method]]
name = "repina-mlp"

[[import]]
path = "trainer"
method = "ours"
seed = 42
model = "./model"
task = "pets"
head_labels = ["cat", "dog"]

[bias]
epochs = 1
rows = 20

[storage]
budget_gb = 2.5
vectors = false
weights = "chosen"
layers = [1, 2]
scratch = "scratch"

[slurm]
partition = "a,b"
gpus = "a100:1"
cpus = 4
memory = "16G"
time = "1-12"
concurrency = 8
max_submitted = 100
checkpoint_seconds = 90
options = ["--account=nlp", "--exclude=n1,n2"]
)";

TEST_F(Form, LosesNothingOfAFileThatItLoadsAndSaves) {
    const auto file = folder.write("all.toml", every_key);
    ASSERT_TRUE(form.load(file)) << text_at("form_message");
    verdict();
    EXPECT_EQ(text_at("form_title"), "all.toml");
    std::filesystem::remove(file);
    click("save");
    EXPECT_EQ(read_file(file), every_key);
}

TEST_F(Form, HasAFieldForEveryKey) {
    ASSERT_TRUE(form.load(folder.write("all.toml", every_key)));
    for (const auto& line : QString::fromUtf8(every_key).split('\n')) {
        if (line.contains(" = ")) {
            const auto key = line.section(" = ", 0, 0);
            EXPECT_TRUE(form.findChild<QWidget*>(key) || form.findChild<QWidget*>(key + "_field")) << key.toStdString();
        }
    }
}

TEST_F(Form, RetypingEveryFieldGivesTheSameStudy) {
    ASSERT_TRUE(form.load(folder.write("all.toml", every_key)));
    for (auto* edit : form.findChildren<QLineEdit*>()) {
        const auto text = edit->text();
        edit->clear();
        edit->setText(text);
    }
    // Typing drops the spaces around a single value, and 1.0 shows as 1.
    auto expected = QString::fromUtf8(every_key);
    expected.replace("\" label#\"", "\"label#\"").replace("weight_decay = 1.0", "weight_decay = 1");
    expected.replace("dropout = [0.0,", "dropout = [0,");
    EXPECT_EQ(toml(), expected.toStdString());
}

TEST_F(Form, WarnsBeforeLosingComments) {
    load_study("lambda = 0.1  # from the pilot\n");
    const auto original = read_file(folder / "study.toml");
    type("seeds", "7");
    EXPECT_EQ(text_at("form_title"), "study.toml (edited)");
    click("save");
    EXPECT_THAT(form.findChild<QMessageBox*>()->text().toStdString(), HasSubstr("would lose the comments"));
    click("save_copy");
    answer_file_dialog(folder / "copy.toml");
    EXPECT_EQ(read_file(folder / "study.toml"), original);
    EXPECT_THAT(read_file(folder / "copy.toml"), HasSubstr("seeds = [7]\n"));
    EXPECT_EQ(text_at("form_title"), "copy.toml");
}

TEST_F(Form, WarnsBeforeOverwritingAnotherProgramsEdit) {
    load_study();
    folder.write("study.toml", "name = \"changed\"\n");
    click("save");
    EXPECT_THAT(form.findChild<QMessageBox*>()->text().toStdString(), HasSubstr("has changed since"));
    EXPECT_EQ(read_file(folder / "study.toml"), "name = \"changed\"\n");
    click("overwrite");
    EXPECT_THAT(read_file(folder / "study.toml"), HasSubstr("pets-study"));
}

TEST_F(Form, AsksBeforeItsWindowClosesOnUnsavedEdits) {
    load_study();
    type("seeds", "7");
    EXPECT_FALSE(form.close());
    EXPECT_THAT(form.findChild<QMessageBox*>()->text().toStdString(), HasSubstr("neither saved nor launched"));
    click("save_first");
    EXPECT_THAT(read_file(folder / "study.toml"), HasSubstr("seeds = [7]"));
    EXPECT_TRUE(form.close());

    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    form.show();
    type("seeds", "8");
    EXPECT_FALSE(form.close());
    click("discard");
    EXPECT_TRUE(QTest::qWaitFor([this] { return !form.isVisible(); }));
    EXPECT_THAT(read_file(folder / "study.toml"), HasSubstr("seeds = [7]"));
}

TEST_F(Form, LaunchingLeavesTheUsersFileAlone) {
    load_study("# a comment\n");
    const auto original = read_file(folder / "study.toml");
    type("seeds", "5");
    ASSERT_EQ(verdict(), "Ready to launch") << verdict_detail();
    click("launch");
    EXPECT_EQ(read_file(folder / "study.toml"), original);
    EXPECT_THAT(read_file(folder / "workspace/launched/pets-study.toml"), HasSubstr("seeds = [5]"));
}

TEST_F(Form, DoesNotSaveAValueThatItCouldNotRead) {
    load_study();
    const auto original = read_file(folder / "study.toml");
    type("seeds", "1, two");
    click("save");
    EXPECT_THAT(text_at("form_message"), HasSubstr("Not saved. Seeds: 'two'"));
    EXPECT_EQ(read_file(folder / "study.toml"), original);
}

TEST_F(Form, ABadFileLeavesTheFormAsItWas) {
    load_study();
    const auto before = toml();
    click("open");
    answer_file_dialog(folder.write("bad.toml", "name = \"x\"\nseed = 1\n"));
    EXPECT_THAT(text_at("form_message"), HasSubstr("bad.toml:2: unknown key 'seed'"));
    EXPECT_FALSE(form.load_text("= ="));
    EXPECT_EQ(toml(), before);
}

TEST_F(Form, ATemplateReplacesEditsUntilThatIsUndone) {
    type("study_name", "precious");
    const auto& chosen = study::find_template("few-shot-laptop");
    pick_from("templates", {"At a laptop's scale", "few-shot-laptop"});
    EXPECT_EQ(toml(), study::study_file_text(study::parse_study_file(chosen.text, chosen.name)));
    EXPECT_THAT(toml(), Not(HasSubstr("precious")));
    click("undo");
    EXPECT_EQ(at<QLineEdit>("study_name").text(), "precious");
}

TEST_F(Form, HoldsEveryTemplateUnchanged) {
    for (const auto& entry : study::templates()) {
        ASSERT_TRUE(form.load_text(entry.text)) << entry.name;
        EXPECT_EQ(toml(), study::study_file_text(study::parse_study_file(entry.text, "my-study"))) << entry.name;
    }
}

} // namespace
} // namespace eigenscope::test
