#include "core/base/files.hpp"
#include "core/spec/paper_tasks.hpp"
#include "core/study/plan/estimate.hpp"
#include "core/study/tasks/split_export.hpp"
#include "tests/study/planned.hpp"

#include <gmock/gmock.h>

#include <set>

namespace eigenscope::study {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Planning : public testing::Test {
protected:
    store::RunRecord first_run(const test::StudyParts& parts) const {
        const auto plan = plan_of(bench, parts);
        return plan.run(plan.sweeps[0], plan.sweeps[0].trials[0], 1);
    }

    std::string error_of(const test::StudyParts& parts) const {
        return test::input_error_of([&] { plan_of(bench, parts); });
    }

    std::vector<std::string> series_of(const test::StudyParts& parts) const {
        std::vector<std::string> series;
        for (const auto& sweep : plan_of(bench, parts).sweeps) {
            series.push_back(sweep.series + " ×" + std::to_string(sweep.trials.size()));
        }
        return series;
    }

    /// Makes the Trainer's last checkpoint the study's model, with other names for its outputs if any are given.
    void use_fine_tuned_model(const std::string& first = "GOOD", const std::string& second = "BAD") const {
        auto config = read_file(bench / "trainer/checkpoint-20/config.json");
        for (const auto& [from, to] :
             {std::pair<std::string, std::string>("\"0\": \"GOOD\"", "\"0\": \"" + first + '"'),
              {"\"1\": \"BAD\"", "\"1\": \"" + second + '"'}}) {
            config.replace(config.find(from), from.size(), to);
        }
        bench.write("model/config.json", config);
        bench.write("model/model.safetensors", read_file(bench / "trainer/checkpoint-20/model.safetensors"));
    }

    test::Workbench bench;
};

std::set<std::int64_t> source_rows(const Plan& plan, const store::RowsRef& rows) {
    std::set<std::int64_t> positions;
    for (const auto& row : plan.rows.rows(rows)) {
        positions.insert(row.row);
    }
    return positions;
}

TEST_F(Planning, AnIdIgnoresPathsDeviceStorageAndDefaultsWrittenOut) {
    const auto id = first_run({}).id;
    const test::Workbench elsewhere;
    const auto moved =
        plan_of(elsewhere, test::StudyParts{.top = "seeds = [1, 2]",
                                            .task = "metric = 'mcc'",
                                            .training = "epochs = 2\nlearning_rate = 0.003\ndevice = 'cpu'\n"
                                                        "batch_size = 16\n[storage]\nvectors = false"});
    EXPECT_EQ(moved.run(moved.sweeps[0], moved.sweeps[0].trials[0], 1).id, id);
}

TEST_F(Planning, AnIdFollowsAllThatChangesTheResult) {
    std::set ids = {first_run({}).id,
                    first_run({.task = "train_size = 50"}).id,
                    first_run({.task = "train_size = 50\ndata_seed = 1"}).id,
                    first_run({.task = "label_noise = 0.1"}).id,
                    first_run({.training = "epochs = 3\nlearning_rate = 3e-3"}).id,
                    first_run({.methods = "[[method]]\nname = 'std'\nprecision = 'fp32'"}).id,
                    first_run({.methods = "[[method]]\nname = 'repina-i'"}).id,
                    first_run({.methods = "[[method]]\nname = 'repina-i'\nlambda = 1"}).id};
    auto weights = read_file(bench / "model/model.safetensors");
    weights[weights.size() - 4] ^= 1;
    bench.write("model/model.safetensors", weights);
    ids.insert(first_run({}).id);
    bench.write("train.tsv", read_file(bench / "train.tsv") + "so dull\tbad\n");
    ids.insert(first_run({}).id);
    EXPECT_EQ(ids.size(), 10U);
}

TEST_F(Planning, HoldsOutUnusedRowsAndGivesEveryMethodTheSame) {
    const auto plan = plan_of(bench, test::StudyParts{.task = "train_size = 50\nlabel_noise = 0.2",
                                                      .methods = "[[method]]\nname = 'std'\n[[method]]\nname = 'wc'"});
    const auto& task = plan.sweeps[0].trials[0].prototype.configuration.task;
    EXPECT_EQ(plan.sweeps[1].trials[0].prototype.configuration.task.train.file, task.train.file);
    auto rows = source_rows(plan, task.train);
    rows.merge(source_rows(plan, task.splits.at("holdout").rows));
    EXPECT_EQ(rows.size(), 50U + 40U);
    const auto flipped = [](const store::Row& row) { return row.true_label && *row.true_label != row.label; };
    EXPECT_EQ(std::ranges::count_if(plan.rows.rows(task.train), flipped), 10);
    EXPECT_EQ(std::ranges::count_if(plan.rows.rows(task.splits.at("holdout").rows), flipped), 0);
}

TEST_F(Planning, HoldsOutNoMoreThanIsLeft) {
    EXPECT_EQ(first_run({.task = "train_size = 150"}).configuration.task.splits.at("holdout").rows.count, 10U);
    EXPECT_FALSE(first_run({}).configuration.task.splits.contains("holdout"));
    EXPECT_EQ(first_run({.task = "holdout_size = 30"}).configuration.task.train.count, 130U);
}

TEST_F(Planning, ChoosesOnlyWhereThereAreHeldOutRows) {
    const std::string grid = "[[method]]\nname = 'repina-i'\nlambda = [0.1, 1]\nlayer = [1, 2]\n";
    EXPECT_THAT(series_of({.task = "per_class = 20", .methods = grid}), ElementsAre("REPINA-I ×4"));
    EXPECT_THAT(series_of({.top = "select = ['lambda']", .task = "per_class = 20", .methods = grid}),
                ElementsAre("REPINA-I (layer = 1) ×2", "REPINA-I (layer = 2) ×2"));
    EXPECT_THAT(series_of({.methods = grid}),
                AllOf(testing::SizeIs(4), testing::Contains("REPINA-I (lambda = 0.1, layer = 2) ×1")));
}

TEST_F(Planning, TellsTwoTablesOfOneMethodApart) {
    EXPECT_THAT(
        series_of({.methods = "[[method]]\nname = 'repina-i'\n[[method]]\nname = 'repina-i'\npooling = 'mean'"}),
        ElementsAre("REPINA-I ×1", "REPINA-I (pooling = mean) ×1"));
    EXPECT_THAT(error_of({.methods = "[[method]]\nname = 'std'\n[[method]]\nname = 'std'"}),
                HasSubstr("give it a title"));
}

TEST_F(Planning, NamesThePapersStartOfTheMlp) {
    const std::string mlp = "[[method]]\nname = 'repina-mlp'\n";
    EXPECT_THAT(series_of({.methods = mlp + "start = 'glorot'"}), ElementsAre("REPINA-MLP (start = glorot) ×1"));
    EXPECT_THAT(series_of({.methods = mlp + "start = 'identity'"}), ElementsAre("REPINA-MLP ×1"));
}

TEST_F(Planning, CombinesMethodsAndChoosesOverTheKeysOfEach) {
    const std::string alone = "[[method]]\nname = 'repina-i'\n";
    const auto with_lora = alone + "strength = [0.1, 1]\nwith = [{ name = 'lora', rank = [2, 4] }]\n";
    EXPECT_THAT(series_of({.task = "per_class = 20", .methods = alone + with_lora}),
                ElementsAre("REPINA-I ×1", "REPINA-I + LoRA ×4"));
    EXPECT_THAT(series_of({.top = "select = ['strength']", .task = "per_class = 20", .methods = with_lora}),
                ElementsAre("REPINA-I + LoRA (lora.rank = 2) ×2", "REPINA-I + LoRA (lora.rank = 4) ×2"));
    const std::set ids = {first_run({.methods = alone}).id, first_run({.methods = alone + "with = 'lora'"}).id,
                          first_run({.methods = alone + "with = { name = 'lora', rank = 2 }"}).id,
                          first_run({.methods = alone + "with = { name = 'lora', rank = 8 }"}).id};
    EXPECT_EQ(ids.size(), 3U);
    EXPECT_THAT(error_of({.methods = "[[method]]\nname = 'wc'\nwith = 'lora'"}), HasSubstr("lora cannot go with wc: "));
    EXPECT_THAT(error_of({.methods = alone + "with = { name = 'reinit', layers = 3 }"}),
                HasSubstr("reinit.layers = 3 is too large"));
}

TEST_F(Planning, AMethodsOwnTrainingDefaultsGiveWayToTheStudys) {
    const auto dropout_with = [&](const std::string& training) {
        return first_run({.training = training, .methods = "[[method]]\nname = 'mixout'"})
            .configuration.training.at("dropout");
    };
    EXPECT_EQ(dropout_with(""), spec::Value(0.0));
    EXPECT_EQ(dropout_with("dropout = 0.2"), spec::Value(0.2));
}

TEST_F(Planning, TakesThePapersFailureThresholdOnlyForItsTaskAndMetric) {
    const auto threshold_of = [&](const std::string& task) {
        const auto text =
            "model = 'model'\n[[method]]\nname = 'std'\n[[task]]\ntrain = 'train.tsv'\neval = 'eval.tsv'\n";
        return plan_of(bench, text + task).conditions.at(0).failure_threshold;
    };
    EXPECT_EQ(threshold_of("name = 'mood'"), std::nullopt);
    EXPECT_EQ(threshold_of("name = 'mood'\nfailure_threshold = 0.6"), 0.6);
    EXPECT_EQ(threshold_of("name = 'rte'\ntext = 'text'\nlabel = 'label'\nfailure_threshold = 'paper'"), 0.537);
    EXPECT_THAT(error_of({.task = "failure_threshold = 'paper'"}),
                HasSubstr("no failure threshold for mood by accuracy"));
    EXPECT_THAT(error_of({.task = "failure_threshold = 53.7"}), HasSubstr("0.54 for 54%"));
}

TEST_F(Planning, GivesEachModelItsOwnSettingsUnderOneName) {
    std::filesystem::copy(bench / "model", bench / "other");
    const std::string start =
        "model = ['model', 'other']\n[[task]]\nname = 'mood'\ntrain = 'train.tsv'\neval = 'eval.tsv'\n"
        "[[method]]\nname = 'std'\nmodels = 'model'\nepochs = 1\n";
    std::vector<std::string> planned;
    for (const auto& sweep : plan_of(bench, start + "[[method]]\nname = 'std'\nmodels = 'other'\nepochs = 2").sweeps) {
        planned.push_back(
            fmt::format("{} {} {}", sweep.series, sweep.model, sweep.trials.front().prototype.total_steps));
    }
    EXPECT_THAT(planned, ElementsAre("STD++ 0 10", "STD++ 1 20"));
    EXPECT_THAT(test::input_error_of([&] { plan_of(bench, start); }), HasSubstr("other' among its models"));
}

TEST_F(Planning, GivesEachTaskItsOwnSettingsUnderOneName) {
    const std::string topic = "[[task]]\nname = 'topic'\ntrain = 'topic-train.jsonl'\neval = 'topic-eval.jsonl'";
    const std::string on_mood = "[[method]]\nname = 'wc'\ntasks = 'mood'\nlambda = 0.25\n";
    const test::StudyParts parts{.task = topic,
                                 .methods = on_mood + "[[method]]\nname = 'wc'\ntasks = ['topic']\nlambda = 2"};
    std::vector<std::string> planned;
    for (const auto& sweep : plan_of(bench, parts).sweeps) {
        const auto& settings = sweep.trials.front().prototype.configuration;
        planned.push_back(
            fmt::format("{} {} {}", sweep.series, settings.task.name, spec::number_of(settings.parameters, "lambda")));
    }
    EXPECT_THAT(planned, ElementsAre("WC mood 0.25", "WC topic 2"));

    EXPECT_THAT(error_of({.task = topic, .methods = on_mood}), HasSubstr("no method has 'topic' among its tasks"));
    EXPECT_THAT(error_of({.methods = "[[method]]\nname = 'wc'\ntasks = 'mod'"}), HasSubstr("did you mean 'mood'"));
}

TEST_F(Planning, AdvisesKeysOfTheStudyRatherThanFlags) {
    bench.write("eval.tsv", "Review\tStars\nso dull a film\tbad\na fine film\tgood\nso fine a plot\tgood\n");
    const auto notes = plan_of(bench, test::StudyParts{}).notes;
    EXPECT_THAT(notes, testing::Contains(HasSubstr(R"(label = "..." chooses another)")));
    EXPECT_THAT(notes, testing::Each(testing::Not(HasSubstr("--"))));
    bench.write("eval.tsv", "text\tlabel\nso dull\tbad\nfine\tgood\ttoo\nso fine\tgood\n");
    EXPECT_THAT(error_of({}), testing::EndsWith("or set skip_bad_rows = true"));
}

TEST_F(Planning, NamesTheCauseOfBadInput) {
    EXPECT_THAT(error_of({.methods = "[[method]]\nname = 'repina-i'\nlayer = 5"}),
                HasSubstr("layer = 5 is too large: the model has 2 layers"));
    EXPECT_THAT(error_of({.training = "max_length = 512"}), HasSubstr("the model takes 128 tokens"));
    EXPECT_THAT(error_of({.task = "label = 'lable'"}), HasSubstr("did you mean 'label'"));
    EXPECT_THAT(error_of({.task = "train_size = 500"}), HasSubstr("more than the 160 rows"));
    EXPECT_THAT(error_of({.task = "positive = 'god'"}), HasSubstr("did you mean 'good'"));
    EXPECT_THAT(error_of({.task = "label_noise = 10"}), HasSubstr("0.1 for 10%"));
    EXPECT_THAT(error_of({.top = "select = ['lamda']", .methods = "[[method]]\nname = 'wc'"}),
                HasSubstr("did you mean 'lambda'"));
    bench.write("eval.tsv", "text\tlabel\nso dull\tbad\nfine\tsplendid\n");
    EXPECT_THAT(error_of({}), HasSubstr("splendid"));
    bench.write("train.tsv", "text\tlabel\nso dull\tbad\nvery sad\tbad\n");
    EXPECT_THAT(error_of({}), HasSubstr("every training row has the label 'bad'"));
    std::filesystem::remove(bench / "train.tsv");
    EXPECT_THAT(error_of({}), HasSubstr("train.tsv"));
}

TEST_F(Planning, KeepsAHeadWhoseNamesMatchInItsOwnOrder) {
    use_fine_tuned_model();
    const auto task = first_run({}).configuration.task;
    EXPECT_TRUE(task.keeps_head);
    EXPECT_THAT(task.outputs, ElementsAre("good", "bad"));
    EXPECT_THAT(task.splits.at("eval").output_labels, ElementsAre(1, 0));
}

TEST_F(Planning, NeverMatchesAHeadByPosition) {
    use_fine_tuned_model("LABEL_0", "LABEL_1");
    EXPECT_THAT(error_of({.training = "epochs = 0"}), HasSubstr("head_labels = [...]"));
    const auto trained = first_run({});
    EXPECT_FALSE(trained.configuration.task.keeps_head);
    EXPECT_THAT(trained.notes, ElementsAre(HasSubstr("training makes a new head")));
    EXPECT_THAT(
        first_run({.task = "head_labels = ['good', 'bad']", .training = "epochs = 0"}).configuration.task.outputs,
        ElementsAre("good", "bad"));
}

TEST_F(Planning, MapsAFurtherSplitsLabelsByNameOrAsStated) {
    bench.write("other.tsv", "text\tlabel\nso dull\tno\nfine\tGood\n");
    const std::string split = "[task.splits.other]\npath = 'other.tsv'\n";
    EXPECT_THAT(error_of({.task = split}), HasSubstr("stands for the split's 'no'"));
    const auto other = first_run({.task = split + "label_map = { bad = 'no' }"}).configuration.task.splits.at("other");
    EXPECT_THAT(other.label_names, ElementsAre("Good", "no"));
    EXPECT_THAT(other.output_labels, ElementsAre(1, 0));
    EXPECT_EQ(other.positive, 0);
}

TEST_F(Planning, SplitsOneFileAndExportsTheSameRows) {
    const auto plan =
        plan_of(bench, "model = 'model'\n[[task]]\nname = 'mood'\ntrain = 'train.tsv'\neval_fraction = 0.25\n"
                       "[[method]]\nname = 'std'");
    const auto& task = plan.sweeps[0].trials[0].prototype.configuration.task;
    auto rows = source_rows(plan, task.train);
    EXPECT_EQ(rows.size(), 120U);
    rows.merge(source_rows(plan, task.splits.at("eval").rows));
    EXPECT_EQ(rows.size(), 160U);

    EXPECT_THAT(export_splits(plan.study, bench / "out", {}), ElementsAre(bench / "out/mood"));
    EXPECT_EQ(read_file(bench / "out/mood/train.jsonl"), store::rows_text(plan.rows.rows(task.train)));
    EXPECT_EQ(read_file(bench / "out/mood/labels.txt"), "bad\ngood\n");
}

TEST_F(Planning, CountsRunsAndHoldsToTheDiskBudget) {
    test::StudyParts parts{.top = "seeds = [1, 2, 3]\nselect_seeds = [1]",
                           .task = "train_size = [40, 80]",
                           .methods = "[[method]]\nname = 'wc'\nlambda = 'paper'"};
    const auto estimate = estimate_of(plan_of(bench, parts), bench / "none yet");
    EXPECT_EQ(estimate.runs, 2U * (4 + 2));
    EXPECT_EQ(estimate.obstacle, "");
    parts.methods += "\n[storage]\nbudget_gb = 1e-4";
    EXPECT_THAT(estimate_of(plan_of(bench, parts), bench / "none yet").obstacle, HasSubstr("more than its budget_gb"));
}

TEST_F(Planning, ReservesNoDiskForWeightsThatAreOnlyScored) {
    const auto bytes_with = [&](const std::string& training) {
        const test::StudyParts parts{.training = training + "\n[storage]\nvectors = false\nprobe_rows = 4"};
        return estimate_of(plan_of(bench, parts), bench / "none yet").bytes;
    };
    const auto weights = std::filesystem::file_size(bench / "model/model.safetensors");
    EXPECT_GT(bytes_with("epochs = 1"), weights);
    EXPECT_LT(bytes_with("epochs = 0"), weights);
}

} // namespace
} // namespace eigenscope::study
