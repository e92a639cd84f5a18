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
         .methods = "[[method]]\nname = 'repina-i'"});
    const auto run = run_of("repina-i");
    EXPECT_EQ(spec::choice_of(run.configuration.parameters, "pooling"), "mean");
    for (const auto& [metric, score] : run.scores.at("eval")) {
        EXPECT_EQ(run.evaluated.at({"from_mean", "", "eval", store::last_step, metric}), score);
    }
    succeed({"report", bench / "ws", "--out", bench / "report"});
    EXPECT_THAT(read_file(bench / "report/diversity-by-task.tex"), testing::HasSubstr("MEAN"));
}

} // namespace
} // namespace eigenscope::test
