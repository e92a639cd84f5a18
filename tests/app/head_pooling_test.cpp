// The head's pooling, from the study file to the tables. tests/model compares the pooling itself with `transformers`.

#include "core/base/files.hpp"
#include "tests/app/command_line.hpp"

namespace eigenscope::test {
namespace {

using HeadPooling = CommandLine;

TEST_F(HeadPooling, StatingTheCheckpointsOwnMakesNoOtherRun) {
    run({.training = "epochs = 1"});
    run({.training = "epochs = 1\nhead_pooling = 'cls'"});
    EXPECT_EQ(workspace().read_runs().size(), 1U);
    run({.training = "epochs = 1\nhead_pooling = 'mean'"});
    EXPECT_EQ(workspace().read_runs().size(), 2U);
}

TEST_F(HeadPooling, TheHeadRepinaAndTheTablesFollowIt) {
    run({.training = "epochs = 2\nlearning_rate = 3e-3\nhead_pooling = 'mean'\nprecision = 'fp32'",
         .methods = "[[method]]\nname = 'repina-i'\nlambda = 0.01"});
    const auto run = run_of("repina-i");
    EXPECT_EQ(spec::choice_of(run.configuration.parameters, "pooling"), "mean");
    for (const auto& [metric, score] : run.scores.at("eval")) {
        EXPECT_EQ(run.evaluated.at({"from_mean", "", "eval", store::last_step, metric}), score);
    }
    succeed({"report", bench / "ws", "--out", bench / "report"});
    EXPECT_THAT(read_file(bench / "report/diversity-by-task.tex"), testing::HasSubstr("MEAN"));
}

TEST_F(HeadPooling, RepinaHoldsWhatTheCheckpointComparesTextsByWhateverTheHeadReads) {
    const StudyParts parts{.training = "epochs = 1", .methods = "[[method]]\nname = 'repina-i'"};
    run(parts);
    EXPECT_EQ(spec::choice_of(run_of("repina-i").configuration.parameters, "pooling"), "mean");

    std::filesystem::create_directory(bench / "model/1_Pooling");
    write_file(bench / "model/1_Pooling/config.json", R"({"pooling_mode_cls_token": true})");
    write_file(bench / "model/modules.json", R"([{"path": "", "type": "sentence_transformers.models.Transformer"},
        {"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"}])");
    succeed(run_arguments(parts.text(), "other"));
    const auto runs = store::Workspace::open(bench / "other").read_runs();
    EXPECT_EQ(spec::choice_of(runs.at(0).configuration.parameters, "pooling"), "cls");
}

} // namespace
} // namespace eigenscope::test
