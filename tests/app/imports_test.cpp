#include "core/store/snapshot.hpp"
#include "tests/app/command_line.hpp"

namespace eigenscope::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

class Imports : public CommandLine {
protected:
    Imports() {
        std::filesystem::copy(reference_folder("trainers"), bench / "t", std::filesystem::copy_options::recursive);
    }

    CommandResult import(const std::string& folder, const std::string& keys = "",
                         const std::string& rows = "eval.tsv") const {
        return eigenscope(run_arguments(fmt::format(
            "name = 'test'\nmodel = 't/model'\n[[task]]\nname = 'mood'\neval = '{}'\n[training]\nprecision = 'fp32'\n"
            "[[import]]\npath = 't/{}'\nmethod = 'mine'\nseed = 1\n{}\n",
            rows, folder, keys)));
    }

    std::vector<float> trainers_logits(const std::string& name) const {
        return nlohmann::json::parse(read_file(bench / "t/logits.json")).at(name);
    }

    void expect_logits_of(const std::string& name, int step) const {
        const auto run = run_of("mine");
        ASSERT_EQ(run.status, store::Status::finished) << run.error;
        ASSERT_EQ(run.total_steps, step);
        EXPECT_THAT(store::read_embedding_set(workspace().run(run.id).snapshot_path(step)).logits.values,
                    Pointwise(FloatNear(1e-4F), trainers_logits(name)));
    }
};

TEST_F(Imports, ARunIsScoredEmbeddedAndExportedWithItsOwnTokeniser) {
    ASSERT_EQ(import("added", "", "t/faces.tsv").status, 0);
    expect_logits_of("added", 20);
    const auto run = workspace().run(run_of("mine").id).path();
    succeed({"export-model", run, "--out", bench / "exported"});
    for (const auto& model : {run, bench / "exported"}) {
        succeed({"embed", bench / "t/faces.tsv", "--model", model, "--out", bench / "x.h5", "--precision", "fp32"});
        EXPECT_THAT(store::read_embedding_set(bench / "x.h5").logits.values,
                    Pointwise(FloatNear(1e-4F), trainers_logits("added")));
    }
}

TEST_F(Imports, AddedTokensWithoutTheirTokeniserAreRefusedUntilItIsSaved) {
    std::filesystem::remove(bench / "t/added/checkpoint-20/tokenizer.json");
    std::filesystem::rename(bench / "t/added/tokenizer.json", bench / "kept.json");
    EXPECT_THAT(import("added", "", "t/faces.tsv").errors, HasSubstr("2 tokens more than the base model"));
    std::filesystem::rename(bench / "kept.json", bench / "t/added/tokenizer.json");
    import("added", "", "t/faces.tsv");
    expect_logits_of("added", 20);
}

TEST_F(Imports, ARunEndsAtTheCheckpointThatTheTrainerKept) {
    EXPECT_THAT(import("best").errors, HasSubstr(R"(checkpoint = "last" takes step 20)"));
    expect_logits_of("best", 10);
    EXPECT_EQ(history_of(run_of("mine")).steps.back().step, 10);

    std::filesystem::remove_all(bench / "ws");
    import("best", "checkpoint = 'last'");
    EXPECT_THAT(workspace().run(run_of("mine").id).snapshot_steps(), ElementsAre(0, 10, 20));
    EXPECT_THAT(import("best", "checkpoint = 15").errors, HasSubstr("one of the steps 10, 20"));
}

TEST_F(Imports, TheFinalModelCountsWhereNoCheckpointHasIt) {
    std::filesystem::remove_all(bench / "t/plain/checkpoint-20");
    import("plain");
    expect_logits_of("plain", 20);
}

TEST_F(Imports, ARunInProgressHasNoScoreAndGivesWayToItsEnd) {
    const auto early = import("plain_in_mid_run");
    EXPECT_EQ(early.status, 0);
    EXPECT_THAT(early.errors, HasSubstr("step 10 of 20"));
    const auto run = run_of("mine");
    EXPECT_EQ(run.status, store::Status::stopped);
    EXPECT_EQ(run.step, 10);
    EXPECT_FALSE(run.failed);
    EXPECT_TRUE(run.scores.empty());
    import("plain_in_mid_run");
    EXPECT_THAT(workspace().run_ids(), ElementsAre(run.id));

    std::filesystem::remove_all(bench / "t/plain_in_mid_run");
    std::filesystem::rename(bench / "t/plain", bench / "t/plain_in_mid_run");
    import("plain_in_mid_run");
    EXPECT_EQ(workspace().run_ids().size(), 1U);
    expect_logits_of("plain", 20);
}

TEST_F(Imports, ARunThatWasGivenUpIsScoredOnRequest) {
    import("plain_in_mid_run");
    import("plain_in_mid_run", "checkpoint = 'last'");
    EXPECT_EQ(run_of("mine").status, store::Status::finished);
    EXPECT_EQ(run_of("mine").total_steps, 10);
}

} // namespace
} // namespace eigenscope::test
