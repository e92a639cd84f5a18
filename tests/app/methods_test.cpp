// What the methods add to a run, through the real programs.

#include "core/store/snapshot.hpp"
#include "core/store/transfer_predictions.hpp"
#include "tests/app/command_line.hpp"

#include <fmt/format.h>

#include <numeric>

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

class RunMethods : public CommandLine {
protected:
    static std::string method(const std::string& name, const std::string& keys = {}) {
        return fmt::format("[[method]]\nname = '{}'\n{}\n", name, keys);
    }
};

TEST_F(RunMethods, AnIdleOrOverwhelmingPenaltyIsNamedWhileItTrains) {
    const auto answer = eigenscope(run_arguments(
        StudyParts{.methods = method("wc", "lambda = 1e-9") + method("repina-i", "lambda = 1000")}.text()));
    EXPECT_THAT(answer.errors, HasSubstr("WC's penalty is idle"));
    EXPECT_THAT(run_of("wc").warnings.at(0).text, testing::EndsWith("raise lambda"));
    EXPECT_EQ(run_of("repina-i").warnings.at(0).kind, "overwhelming");
    EXPECT_THAT(succeed({"findings", bench / "ws"}), HasSubstr("lower lambda"));
}

TEST_F(RunMethods, InterpolationRunsFromThePretrainedToThePlainModel) {
    run({.methods = method("std") + method("wise-ft", "points = 3")});
    const auto plain = run_of("std");
    const auto mixed = run_of("wise-ft");
    const auto& path = mixed.interpolation.at("eval");
    ASSERT_EQ(path.size(), 3U);
    EXPECT_NEAR(path[0].rankme, plain.pretrained_diversity.at("eval").cls.rankme, 1e-2);
    EXPECT_NEAR(path[1].rankme, mixed.diversity.at("eval").cls.rankme, 1e-2);
    EXPECT_NEAR(path[2].rankme, plain.diversity.at("eval").cls.rankme, 1e-2);
    EXPECT_EQ(path[2].scores.at("accuracy"), plain.score("eval", "accuracy"));
}

TEST_F(RunMethods, RepinaWithLoraTrainsOnlyTheAdapterAndTheHead) {
    run({.methods = method("lora", "rank = 2") + method("repina-i", "with = [{ name = 'lora', rank = 2 }]")});
    const auto combined = run_of("repina-i");
    EXPECT_EQ(combined.trainable_parameters, run_of("lora").trainable_parameters);
    EXPECT_GT(history_of(combined).steps.back().penalty, 0);
    EXPECT_THAT(succeed({"findings", bench / "ws"}), HasSubstr("REPINA-I + LoRA"));
}

TEST_F(RunMethods, PaddingChangesTheMeanAndNothingElse) {
    run({.methods = method("std") + method("wc", "lambda = 0\nmean_padding = true")});
    const auto last = [&](const std::string& name) {
        return store::read_snapshot(workspace().run(run_of(name).id).snapshot_path(20), "eval").set;
    };
    EXPECT_THAT(last("wc").cls.values, testing::Pointwise(testing::FloatNear(2e-2), last("std").cls.values));
    EXPECT_THAT(last("wc").mean.values,
                testing::Not(testing::Pointwise(testing::FloatNear(2e-2), last("std").mean.values)));
}

TEST_F(RunMethods, AFrozenEncoderProbesAsThePretrainedOneDoes) {
    run({.top = "probe = true\ntrained_probe = true",
         .task = "[[task]]\nname = 'topic'\ntrain = 'topic-train.jsonl'\neval = 'topic-eval.jsonl'\nfine_tune = false",
         .methods = method("head-only")});
    const auto scores = run_of("head-only").trained_probes.at("topic");
    EXPECT_EQ(scores.tuned.at("accuracy"), scores.pretrained.at("accuracy"));
    const auto record = run_of("head-only");
    for (const auto stage : {store::Stage::pretrained, store::Stage::tuned}) {
        const auto path = store::transfer_path(workspace().run(record.id), stage);
        EXPECT_TRUE(record.files.contains(path.filename()));
        for (const auto& [head, probes] : {std::pair(store::TransferHead::logistic, record.probes),
                                           {store::TransferHead::trained, record.trained_probes}}) {
            const auto read = store::read_transfer_predictions(path, "topic", head);
            const auto& labels = read.label;
            const double right = std::inner_product(labels.begin(), labels.end(), read.prediction.begin(), 0.0,
                                                    std::plus(), std::equal_to());
            EXPECT_DOUBLE_EQ(right / static_cast<double>(labels.size()), probes.at("topic").tuned.at("accuracy"));
        }
    }
    succeed({"report", bench / "ws", "--out", bench / "report"});
    EXPECT_TRUE(std::filesystem::exists(bench / "report/probing-trained.csv"));
}

} // namespace
} // namespace eigenscope::test
