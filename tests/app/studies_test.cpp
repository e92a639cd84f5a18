#include "core/base/strings.hpp"
#include "core/results/tables/study_results.hpp"
#include "core/store/snapshot.hpp"
#include "tests/app/command_line.hpp"

#include <set>

namespace eigenscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Studies : public CommandLine {
protected:
    std::map<std::string, std::string> event_logs() const {
        std::map<std::string, std::string> logs;
        for (const auto& id : workspace().run_ids()) {
            logs[id] = read_file(workspace().run(id).events_path());
        }
        return logs;
    }

    std::vector<std::string> table_names() const {
        std::vector<std::string> names;
        for (const auto& table : results::results_of(results::open_source(workspace(), "test")).tables) {
            names.push_back(table.name);
        }
        return names;
    }

    const std::string topic_task =
        "[[task]]\nname = 'topic'\nfine_tune = false\ntrain = 'topic-train.jsonl'\neval = 'topic-eval.jsonl'\n";
};

TEST_F(Studies, LeaveTheWorkspaceThatTheContractDescribes) {
    const auto table =
        succeed(run_arguments(StudyParts{.methods = "[[method]]\nname = 'repina-i'\nlambda = 0.01\nlayer = 1\n"
                                                    "[storage]\nprobe_rows = 24"}
                                  .text()));
    EXPECT_THAT(table, HasSubstr("| REPINA-I |"));
    const auto listed = listed_runs().at(0);
    EXPECT_EQ(listed["format_version"], 2);
    EXPECT_EQ(listed["status"], "finished");
    EXPECT_EQ(listed["failed"], false);
    EXPECT_GT(listed["scores"]["eval"]["accuracy"], 0.9);
    EXPECT_EQ(listed["configuration"]["parameters"]["lambda"], 0.01);

    const auto history = history_of(run_of("repina-i"));
    ASSERT_EQ(history.steps.size(), 20U);
    for (const auto& step : history.steps) {
        EXPECT_NEAR(step.loss, step.task_loss + 0.01 * step.penalty, 1e-5);
    }
    const auto folder = workspace().run(listed["id"]);
    EXPECT_THAT(folder.snapshot_steps(), ElementsAre(0, 10, 20));
    const auto at = [&](int step) {
        return store::read_snapshot(folder.snapshot_path(step), "eval", store::SnapshotParts::all);
    };
    EXPECT_TRUE(at(0).set.logits.empty()) << "a new head is not scored before it is trained";
    EXPECT_EQ(at(10).set.cls.rows, 24U);
    EXPECT_EQ(at(20).set.cls.rows, 40U);
    EXPECT_EQ(at(20).set.row.at(at(20).probe.at(7)), at(10).set.row.at(7));
    EXPECT_EQ(at(20).cls_spectra.size(), 3U);
    EXPECT_THAT(at(20).layers, ElementsAre(testing::Key(1)));
}

TEST_F(Studies, RerunNothingWhenExtendedOrMoved) {
    run({});
    const auto before = event_logs();
    const Workbench elsewhere;
    const StudyParts extended{.top = "seeds = [1, 2]"};
    succeed({"run", elsewhere.write("moved.toml", extended.text()), "--workspace", bench / "ws"});
    EXPECT_THAT(event_logs(), testing::AllOf(testing::SizeIs(2), testing::Contains(*before.begin())));
}

TEST_F(Studies, ScoreAnAddedSplitAndProbesWithoutTrainingAgain) {
    run({});
    const auto before = run_of("std");
    run({.top = "seeds = [1]\nprobe = true",
         .task = "[task.splits.seen]\npath = 'train.tsv'\n" + topic_task,
         .methods = "[[method]]\nname = 'std'\n[storage]\nweights = 'none'"});
    const auto after = run_of("std");
    EXPECT_EQ(after.training_seconds, before.training_seconds);
    EXPECT_EQ(after.scores.at("eval"), before.scores.at("eval"));
    EXPECT_GT(after.score("seen", "accuracy"), 0.9);
    EXPECT_GT(after.evaluated.at({"transfer", "", "topic", 0, "accuracy"}), 0.34);
    EXPECT_TRUE(std::filesystem::exists(workspace().run(after.id).checkpoint_path())) << "it had finished with them";
    EXPECT_THAT(table_names(), testing::IsSupersetOf({"out-of-distribution", "probing", "probing-matrix"}));
}

TEST_F(Studies, GiveASplitThatWasRedefinedARunOfItsOwn) {
    const std::string split = "[task.splits.seen]\npath = 'train.tsv'\n";
    run({.task = split});
    const auto first = run_of("std");
    run({.task = split + "label_map = { good = 'bad', bad = 'good' }"});
    const auto second = workspace().read_run(workspace().read_study("test")->runs.at(0).id);
    EXPECT_NE(second.id, first.id);
    EXPECT_DOUBLE_EQ(second.score("seen", "accuracy") + first.score("seen", "accuracy"), 1);
    EXPECT_EQ(store::to_json_text(workspace().read_run(first.id)), store::to_json_text(first));
}

TEST_F(Studies, EndWhereTwoCellsDifferOnlyInTheRowsOfASplit) {
    run({.task = "data_seed = [0, 1]\n[task.splits.seen]\npath = 'train.tsv'\nsize = 10"});
    const auto runs = workspace().read_runs();
    ASSERT_EQ(runs.size(), 2U);
    EXPECT_NE(runs[0].configuration.task.splits.at("seen").rows.hash,
              runs[1].configuration.task.splits.at("seen").rows.hash);
}

TEST_F(Studies, LoseNothingToAChangeOfStorage) {
    run({});
    const auto before = run_of("std");
    const std::string methods = "[[method]]\nname = 'std'\n[storage]\nvectors = false\nprobe_rows = 24";
    EXPECT_THAT(succeed(run_arguments(StudyParts{.methods = methods}.text())), HasSubstr("n = 24 evaluation rows"));
    EXPECT_EQ(store::to_json_text(run_of("std")), store::to_json_text(before));
    run({.task = "[task.splits.seen]\npath = 'train.tsv'", .methods = methods});
    EXPECT_EQ(store::read_embedding_set(workspace().run(before.id).snapshot_path(20)).cls.rows, 40U);
}

TEST_F(Studies, ChooseTheSameWhateverTheEvaluationLabelsAre) {
    const StudyParts parts{.task = "train_size = 96", .training = "epochs = 3\nlearning_rate = [1e-6, 3e-3]"};
    const auto outcome = [&](const std::string& name) {
        succeed(run_arguments(parts.text(), name));
        const auto workspace = store::Workspace::open(bench / name);
        const auto study = *workspace.read_study("test");
        const auto chosen = std::ranges::find_if(study.runs, &store::StudyRun::reported);
        return std::pair(study.choices.begin()->second, workspace.read_run(chosen->id).score("eval", "accuracy"));
    };
    const auto [choice, score] = outcome("ws");

    std::string flipped = "text\tlabel\n";
    for (const auto& line : split(trimmed(read_file(bench / "eval.tsv")).substr(flipped.size()), '\n')) {
        flipped += split(line, '\t')[0] + (line.ends_with("\tbad") ? "\tgood\n" : "\tbad\n");
    }
    bench.write("eval.tsv", flipped);
    const auto [choice_when_flipped, score_when_flipped] = outcome("flipped");

    EXPECT_EQ(choice.setting, "learning_rate = 0.003");
    EXPECT_EQ(choice_when_flipped.setting, choice.setting);
    EXPECT_EQ(choice_when_flipped.holdout_scores, choice.holdout_scores);
    EXPECT_GT(score, 0.8);
    EXPECT_LT(score_when_flipped, 0.2) << "choosing by these labels would have taken the other rate";
}

TEST_F(Studies, FlagAFailedRunAndFollowMemorisation) {
    run({.task = "label_noise = 0.25", .training = "epochs = 2\nlearning_rate = 0"});
    const auto run = run_of("std");
    EXPECT_TRUE(run.failed);
    EXPECT_EQ(run.failed_on, "eval");
    EXPECT_EQ(run.majority_scores.at("eval").at("accuracy"), 0.5);
    const auto memorisation = history_of(run).memorisation;
    ASSERT_EQ(memorisation.size(), 2U);
    EXPECT_EQ(memorisation.back().rows, 40U);
}

TEST_F(Studies, GoOnAfterOneRunsError) {
    const StudyParts parts{.methods = "[[method]]\nname = 'wc'\nlearning_rate = 1e30\n[[method]]\nname = 'std'"};
    const auto answer = eigenscope(run_arguments(parts.text()));
    EXPECT_EQ(answer.status, 1);
    EXPECT_EQ(run_of("wc").status, store::Status::error);
    EXPECT_THAT(run_of("wc").error, HasSubstr("not finite"));
    EXPECT_EQ(run_of("std").status, store::Status::finished);
}

TEST_F(Studies, RefuseBadInputBeforeAnythingIsWritten) {
    const auto refusal = [&](const StudyParts& parts) {
        const auto answer = eigenscope(run_arguments(parts.text()));
        EXPECT_EQ(answer.status, 2) << answer.errors;
        EXPECT_FALSE(std::filesystem::exists(bench / "ws"));
        return answer.errors;
    };
    EXPECT_THAT(refusal({.training = "epoch = 1"}), HasSubstr("did you mean 'epochs'"));
    auto weights = read_file(bench / "model/model.safetensors");
    weights.replace(weights.find("layer.1.output.dense.weight"), 7, "layer.7");
    bench.write("model/model.safetensors", weights);
    EXPECT_THAT(refusal({}), HasSubstr("layer.1.output.dense.weight"));
    EXPECT_EQ(eigenscope({"runs", bench / "ws"}).status, 2);
    EXPECT_EQ(eigenscope({"run", "--no-such-flag"}).status, 2);
}

TEST_F(Studies, KeepOnlyWhatTheyAreToldTo) {
    run({.methods = "[[method]]\nname = 'std'\n[storage]\nvectors = false\nsnapshots = 1\nscratch = "
                    "'tmp'\ncheckpoint_minutes = 0"});
    const auto folder = workspace().run(run_of("std").id);
    EXPECT_THAT(folder.snapshot_steps(), ElementsAre(0, 20));
    const auto last = store::read_snapshot(folder.snapshot_path(20), "eval");
    EXPECT_TRUE(last.set.cls.empty());
    EXPECT_EQ(last.cls_spectra.size(), 3U);
    EXPECT_TRUE(std::filesystem::exists(folder.checkpoint_path()));
    for (const auto& entry : std::filesystem::recursive_directory_iterator(bench / "tmp")) {
        EXPECT_TRUE(entry.is_directory()) << entry.path();
    }
}

} // namespace
} // namespace eigenscope::test
