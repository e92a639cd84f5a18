// What the methods add to a run, through the real programs.

#include "core/store/evaluated_rows.hpp"
#include "core/store/snapshot.hpp"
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
    const auto path = nlohmann::json::parse(store::to_json_text(mixed))["interpolation"]["eval"];
    ASSERT_EQ(path.size(), 3U);
    EXPECT_EQ(path[1]["mix"], 0.5);
    EXPECT_NEAR(path[0]["rankme"], plain.pretrained_diversity.at("eval").cls.rankme, 1e-2);
    EXPECT_NEAR(path[1]["rankme"], mixed.diversity.at("eval").cls.rankme, 1e-2);
    EXPECT_NEAR(path[2]["rankme"], plain.diversity.at("eval").cls.rankme, 1e-2);
    EXPECT_EQ(path[2]["scores"]["accuracy"], plain.score("eval", "accuracy"));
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
    const auto record = run_of("head-only");
    const auto folder = workspace().run(record.id);
    for (const int step : {0, store::last_step}) {
        for (const char* head : {"", "trained"}) {
            const store::ValueKey key{"transfer", head, "topic", step, "accuracy"};
            EXPECT_EQ(record.evaluated.at(key), record.evaluated.at({"transfer", head, "topic", 0, "accuracy"}));
            const auto read = store::read_evaluated_rows(folder, key);
            const auto& labels = read.label;
            const double right = std::inner_product(labels.begin(), labels.end(), read.prediction.begin(), 0.0,
                                                    std::plus(), std::equal_to());
            EXPECT_DOUBLE_EQ(right / static_cast<double>(labels.size()), record.evaluated.at(key));
        }
    }
    EXPECT_THAT(succeed({"values", bench / "ws", "--name", "transfer_accuracy"}),
                testing::ContainsRegex(",0,topic,,,transfer_accuracy,.*,20,topic,,,transfer_accuracy,"));
    EXPECT_TRUE(record.files.contains("transfer-pretrained.h5") && record.files.contains("transfer-tuned.h5"));
    succeed({"report", bench / "ws", "--out", bench / "report"});
    EXPECT_TRUE(std::filesystem::exists(bench / "report/probing-trained.csv"));
}

} // namespace
} // namespace eigenscope::test
