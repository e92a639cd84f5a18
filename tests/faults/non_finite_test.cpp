#include "core/base/strings.hpp"
#include "core/store/checkpoint.hpp"
#include "core/store/snapshot.hpp"
#include "tests/faults/faults.hpp"

#include <cmath>
#include <cstring>

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

class NonFinite : public Faults {
protected:
    /// Makes [UNK]'s vector so long that it overflows, and puts an unknown word into that row of the file.
    void poison(const std::string& file, std::size_t row) const {
        auto weights = read_file(bench / "model/model.safetensors");
        std::uint64_t header_bytes = 0;
        std::memcpy(&header_bytes, weights.data(), sizeof header_bytes);
        const auto words = nlohmann::json::parse(weights.substr(8, header_bytes))["embeddings.word_embeddings.weight"];
        const std::vector<float> unknown(words["shape"][1].get<std::size_t>(), 3e38F);
        const auto vector_bytes = unknown.size() * sizeof(float);
        std::memcpy(&weights[8 + header_bytes + words["data_offsets"][0].get<std::size_t>() + vector_bytes],
                    unknown.data(), vector_bytes);
        bench.write("model/model.safetensors", weights);

        auto lines = split(read_file(bench / file), '\n');
        lines.at(row + 1).insert(0, "zebra ");
        bench.write(file, join(lines, "\n"));
    }

    store::RunRecord run_into_error() {
        const auto answer = try_run(parts);
        EXPECT_EQ(answer.status, 1);
        auto run = run_of("std");
        EXPECT_EQ(run.status, store::Status::error);
        EXPECT_THAT(answer.errors, HasSubstr(run.error));
        return run;
    }

    int checkpoint_step(const store::RunRecord& run) const {
        return store::CheckpointReader(workspace().run(run.id).checkpoint_path()).mark().step;
    }

    StudyParts parts{.training = "epochs = 1\nbatch_size = 4\nshuffle = false"};
};

TEST_F(NonFinite, ALossStopsBeforeItsUpdateAndNamesTheBatch) {
    poison("train.tsv", 41);
    const auto run = run_into_error();
    EXPECT_THAT(run.error,
                HasSubstr("the loss is not finite at update 11, on the rows 41, 42, 43, 44 of the training"));
    EXPECT_EQ(listed_runs().at(0)["non_finite_step"], 11);
    EXPECT_THAT(run.non_finite_rows, testing::ElementsAre(40, 41, 42, 43));
    EXPECT_EQ(history_of(run).steps.size(), 10U);
    EXPECT_EQ(checkpoint_step(run), 10);
    succeed({"report", bench / "ws", "--out", bench / "report"});

    // Trying again meets the same batch, and leaves the checkpoint alone.
    const auto checkpoint = read_file(workspace().run(run.id).checkpoint_path());
    EXPECT_EQ(run_into_error().error, run.error);
    EXPECT_TRUE(read_file(workspace().run(run.id).checkpoint_path()) == checkpoint);
    succeed({"embed", bench / "eval.tsv", "--model", workspace().run(run.id).path(), "--out", bench / "x.h5"});
    const auto vectors = store::read_embedding_set(bench / "x.h5").cls.values;
    EXPECT_TRUE(std::ranges::all_of(vectors, [](float value) { return std::isfinite(value); }));
}

TEST_F(NonFinite, ALossThatIsReadLateStopsAtTheSameStep) {
    poison("train.tsv", 41);
    EXPECT_EQ(try_run(parts, {{"EIGENSCOPE_UPDATES_AHEAD", "3"}}).status, 1);
    const auto run = run_of("std");
    EXPECT_THAT(run.error, HasSubstr("at update 11, on the rows 41, 42, 43, 44"));
    EXPECT_EQ(history_of(run).steps.size(), 10U);
    EXPECT_EQ(checkpoint_step(run), 10);
}

TEST_F(NonFinite, ARunThatKeepsItsBestStepEndsThere) {
    parts.task = "holdout_size = 16";
    parts.training += "\nkeep_best = true\ncheck_every = 2\nlearning_rate = 3e-3";
    poison("train.tsv", 101);
    ASSERT_EQ(try_run(parts).status, 0);
    const auto run = run_of("std");
    const auto checks = history_of(run).holdout_checks;
    const auto best = std::ranges::max(checks, {}, [](const auto& check) { return check.scores.at("accuracy"); });
    EXPECT_EQ(run.best_step, best.step);
    EXPECT_EQ(run.score("holdout", "accuracy"), best.scores.at("accuracy"));
    EXPECT_THAT(run.non_finite_rows, testing::Contains(101));
    EXPECT_THAT(succeed({"runs", bench / "ws"}), HasSubstr("diverged at update"));
    succeed({"predict", bench / "eval.tsv", "--model", workspace().run(run.id).path()});
}

TEST_F(NonFinite, WeightsThatBlowUpBetweenSnapshotsStillLeaveTheBestStep) {
    parts.task = "train_size = 8\nholdout_size = 16";
    parts.training = "epochs = 40\nbatch_size = 8\nlearning_rate = 1e3\nwarmup_ratio = 1\nweight_decay = 0.1\n"
                     "keep_best = true\nprecision = 'fp32'";
    parts.methods += "\n[storage]\nsnapshots = 40";
    const auto answer = try_run(parts);
    ASSERT_EQ(answer.status, 0) << answer.errors;
    const auto run = run_of("std");
    EXPECT_GT(run.non_finite_step, run.best_step);
    EXPECT_GT(run.best_step, 0);
    succeed({"report", bench / "ws", "--out", bench / "report"});
}

TEST_F(NonFinite, RowsAreThoseOfTheFileWhateverTheSubsetAndOrder) {
    parts = {.task = "train_size = 150\nholdout_size = 0", .training = "epochs = 1\nbatch_size = 1"};
    poison("train.tsv", 155);
    EXPECT_THAT(run_into_error().non_finite_rows, testing::ElementsAre(155));
}

TEST_F(NonFinite, AGradientThatOverflowsIsCaughtUnderAFiniteLoss) {
    parts.methods = "[[method]]\nname = 'repina-i'\nlambda = 3e38";
    EXPECT_EQ(try_run(parts).status, 1);
    const auto run = run_of("repina-i");
    EXPECT_THAT(run.error, HasSubstr("the gradient is not finite at update 1, on the rows 1, 2, 3, 4"));
    EXPECT_TRUE(history_of(run).steps.empty());
}

TEST_F(NonFinite, OutputsThatAreNotFiniteGetNoScore) {
    poison("eval.tsv", 6);
    const auto run = run_into_error();
    EXPECT_THAT(run.error, HasSubstr("not finite on row 7 of the split eval"));
    EXPECT_TRUE(run.scores.empty());
}

} // namespace
} // namespace eigenscope::test
