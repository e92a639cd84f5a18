#include "tests/form/form_fixture.hpp"
#include "widgets/form/checker.hpp"

namespace eigenscope::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

TEST_F(Form, ShowsTheOverviewOfTheData) {
    load_study("\n[training]\nmax_length = 6\n");
    ASSERT_EQ(verdict(), "Ready to launch") << verdict_detail();
    EXPECT_EQ(text_at("train_rows"), "40");
    EXPECT_EQ(text_at("eval_rows"), "10");
    EXPECT_THAT(text_at("train_classes"), testing::ContainsRegex("cat.*25.*dog.*75"));
    // Each row is five words and two special tokens, and the vocabulary lacks its number.
    EXPECT_THAT(text_at("train_truncated"), StartsWith("100"));
    EXPECT_THAT(text_at("train_unknown"), StartsWith("14.3%"));
    // Rows 38 and 39 are in both files.
    EXPECT_THAT(text_at("eval_overlap"), StartsWith("2 eval rows"));
}

TEST_F(Form, LimitsAndDefaultsFollowTheModel) {
    EXPECT_EQ(at<QLineEdit>("method_repina-i/layer").placeholderText(), "suits the model");
    type("method_repina-i/layer", "20");
    EXPECT_EQ(remark_at("method_repina-i/layer"), "");

    type("model_0", folder / "model");
    EXPECT_EQ(verdict(), "1 value to fix");
    EXPECT_THAT(remark_at("method_repina-i/layer"), HasSubstr("the model has 3 layers"));
    EXPECT_EQ(at<QLineEdit>("method_repina-i/layer").placeholderText(), "3");
    EXPECT_EQ(at<QLineEdit>("training/max_length").placeholderText(), "32");
}

TEST_F(Form, ADefaultFollowsTheMethodsOtherValues) {
    type("model_0", folder / "model");
    verdict();
    const auto grey = [&](const QString& key) { return at<QLineEdit>("method_repina-i/" + key).placeholderText(); };
    // The paper's layer 5 of 24 corresponds to layer 1 of 3.
    for (const auto* lambda : {"0.1", "0.1, 0.5", "paper"}) {
        type("method_repina-i/lambda", lambda);
        EXPECT_EQ(grey("layer"), "1") << lambda;
        EXPECT_EQ(grey("strength"), "not set") << lambda;
    }
    type("method_repina-i/pooling", "cls, pooler");
    EXPECT_EQ(grey("layer"), "follows the grid");
    type("method_repina-i/lambda", "");
    EXPECT_EQ(grey("layer"), "3");
    EXPECT_EQ(grey("strength"), "0.3");
}

TEST_F(Form, ABadValueIsFlaggedAtOnceAndBlocksTheLaunch) {
    load_study();
    ASSERT_EQ(verdict(), "Ready to launch") << verdict_detail();
    const std::vector<std::array<std::string, 3>> mistakes = {
        {"training/learning_rate", "fast", "must be a number"},
        {"training/max_length", "16, 64", "the model takes 32 tokens"},
        {"method_repina-i/pooling", "maen", "did you mean 'mean'"},
        {"task_0/metric", "acc", "unknown metric"},
        {"task_0/train_size", "1,000", "write 1000"},
        {"task_0/eval_fraction", "0.2", "has an evaluation file"},
        {"seeds", "1, 1", "listed twice"}};
    for (const auto& [name, text, message] : mistakes) {
        const auto field = QString::fromStdString(name);
        type(field, text);
        EXPECT_THAT(remark_at(field), HasSubstr(message));
        EXPECT_FALSE(at("launch").isEnabled());
        EXPECT_EQ(verdict(), "1 value to fix");
        EXPECT_FALSE(at("launch").isEnabled());
        type(field, "");
    }
    EXPECT_EQ(verdict(), "Ready to launch");
    EXPECT_TRUE(at("launch").isEnabled());
}

TEST_F(Form, LeadsToABadValueInAFoldedPart) {
    load_study("\n[storage]\nprobe_rows = 1\n");
    EXPECT_EQ(verdict(), "1 value to fix");
    EXPECT_FALSE(at("storage/probe_rows").isVisible());
    click("show_field");
    EXPECT_TRUE(QTest::qWaitFor([this] { return !at("storage/probe_rows").visibleRegion().isEmpty(); }));
}

TEST_F(Form, NamesAMissingFileAndSeesItArrive) {
    std::filesystem::rename(folder / "pets/dev.tsv", folder / "elsewhere.tsv");
    load_study();
    EXPECT_EQ(verdict(), "The data cannot be used");
    EXPECT_THAT(text_at("task_0/task_error"), HasSubstr("dev.tsv"));
    std::filesystem::rename(folder / "elsewhere.tsv", folder / "pets/dev.tsv");
    click("check_again");
    EXPECT_EQ(verdict(), "Ready to launch");
    EXPECT_EQ(text_at("task_0/task_error"), "");
}

TEST_F(Form, LooksAModelUpOnlyOnceItsNameIsFinished) {
    load_study();
    click("add_model");
    type("model_1", "nobody/nothing");
    EXPECT_EQ(verdict_detail(), "Press Enter to look up the model.");
    QTest::keyClick(&at("model_1"), Qt::Key_Return);
    EXPECT_EQ(verdict(), "1 value to fix");
    EXPECT_THAT(verdict_detail(), HasSubstr("nobody/nothing"));
    click("remove_model");
    EXPECT_EQ(verdict(), "Ready to launch");
}

TEST_F(Form, AsksBeforeADownloadAndTakesAGlueFolderInstead) {
    const std::string rows = "index\tsentence1\tsentence2\tlabel\n0\tthe cat sleeps\tthe cat\tentailment\n"
                             "1\tthe dog sleeps\tthe cat\tnot_entailment\n";
    folder.write("glue/RTE/train.tsv", rows);
    folder.write("glue/RTE/dev.tsv", rows);
    type("model_0", folder / "model");
    pick_from("add_catalogue_task", {"rte"});
    EXPECT_EQ(verdict(), "1 task to download");
    EXPECT_THAT(verdict_detail(), StartsWith("rte ("));
    click("download");
    EXPECT_THAT(verdict_detail(), HasSubstr("HF_HUB_OFFLINE"));

    click("data_folder_browse");
    answer_file_dialog(folder / "glue");
    EXPECT_EQ(verdict(), "Ready to launch") << verdict_detail();
    EXPECT_EQ(text_at("train_rows"), "2");
}

TEST_F(Form, RefusesAStudyOverItsDiskBudgetAndAFileAsWorkspace) {
    load_study("\n[storage]\nbudget_gb = 1e-9\n");
    EXPECT_EQ(verdict(), "Not enough room");
    EXPECT_FALSE(at("launch").isEnabled());
    load_study();
    type("workspace", folder / "pets/dev.tsv/runs");
    EXPECT_THAT(verdict_detail(), HasSubstr("dev.tsv is a file"));
}

TEST_F(Form, OffersSlurmWhereItsCommandsAre) {
    const auto path = qgetenv("PATH");
    const auto restore = qScopeGuard([&] { qputenv("PATH", path); });
    qputenv("PATH", (folder / "bin").c_str());
    load_study();
    EXPECT_FALSE(at("slurm").isVisible());
    click("on_slurm");
    type("slurm/time", "2h");
    EXPECT_THAT(remark_at("slurm/time"), HasSubstr("no time limit"));
    type("slurm/time", "2:00:00");
    type("slurm/options", "--account=nlp, --qos=long");
    EXPECT_EQ(verdict(), "Slurm is not on this machine");
    EXPECT_THAT(toml(), HasSubstr("on = \"slurm\"\n"));
    EXPECT_THAT(toml(), HasSubstr("[slurm]\ntime = \"2:00:00\"\noptions = [\"--account=nlp\", \"--qos=long\"]\n"));

    // The check only looks for squeue and never runs it, so an empty file will do.
    std::filesystem::permissions(folder.write("bin/squeue", ""), std::filesystem::perms::owner_all);
    click("check_again");
    EXPECT_EQ(verdict(), "Ready to submit");
}

TEST_F(Form, TheCheckCanBeCancelledAndRestarted) {
    load_study();
    ASSERT_EQ(verdict(), "Ready to launch") << verdict_detail();
    type("seeds", "1");
    QTest::mouseClick(&at("cancel_check"), Qt::LeftButton);
    EXPECT_EQ(verdict(), "Not checked");
    EXPECT_FALSE(at("launch").isEnabled());
    click("check_again");
    EXPECT_THAT(verdict_detail(), HasSubstr("2 runs"));
}

TEST_F(Form, TheCheckerDropsTheAnswersOfASupersededRequest) {
    load_study();
    launch::CheckRequest request{study::read_study_file(folder / "study.toml"), folder / "workspace"};
    form::Checker checker;
    std::vector<std::string> answers;
    QObject::connect(&checker, &form::Checker::finished,
                     [&](const launch::Verdict& verdict) { answers.push_back(verdict.detail); });
    // The first check is under way, or its answer is queued, when the second request comes.
    QObject::connect(
        &checker, &form::Checker::found, &checker,
        [&] {
            request.study.seeds = {1, 2, 3, 4, 5};
            checker.request(request);
        },
        Qt::SingleShotConnection);
    checker.request(request);
    ASSERT_TRUE(QTest::qWaitFor([&] { return !answers.empty(); }, patience_ms));
    EXPECT_THAT(answers, testing::ElementsAre(StartsWith("10 runs")));
}

} // namespace
} // namespace eigenscope::test
