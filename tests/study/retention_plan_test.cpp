#include "core/study/schedule/choosing.hpp"
#include "core/study/schedule/schedule.hpp"
#include "tests/study/planned.hpp"

#include <gmock/gmock.h>

#include <set>

namespace eigenscope::study {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;

class RetentionPlan : public testing::Test {
protected:
    RetentionPlan() {
        bench.write("faq.csv", "query,document\nthe cat,a happy dog\nthe town,a dull road\nthe cup,a fine lamp\n");
        bench.write("alike.csv", "a,b,score\nthe cat,a dog,4.5\nthe town,a lamp,0.5\nthe cup,a door,2.2\n");
    }

    Plan plan_with(const std::string& tasks) const { return plan_of(bench, {.task = tasks}); }

    store::RunRecord first_run(const Plan& plan) const {
        return make_schedule(plan, {}, [](const std::string&) { return nullptr; }, bench / "ws").wanted.at(0);
    }

    static std::string retained(const std::string& name, const std::string& file, const std::string& keys = "") {
        return "[[task]]\nname = '" + name + "'\neval = '" + file + "'\nfine_tune = false\n" + keys + '\n';
    }

    test::Workbench bench;
};

TEST_F(RetentionPlan, OneFileIsEnoughForEachKindAndChangesNoRunsId) {
    const auto plain = first_run(plan_with(""));
    EXPECT_THAT(plain.configuration.task.retention, ElementsAre(Key("general")));

    const auto plan =
        plan_with(retained("faq", "faq.csv") + retained("alike", "alike.csv") + retained("topic", "topic-train.jsonl"));
    const auto run = first_run(plan);
    const auto& task = run.configuration.task;
    EXPECT_EQ(plan.sweeps.size(), 1U);
    EXPECT_EQ(run.id, plain.id);
    EXPECT_EQ(task.retention.at("faq").metric, "ndcg_10");
    EXPECT_EQ(task.retention.at("faq").eval.documents.count, 3U);
    EXPECT_EQ(task.retention.at("alike").metric, "spearman");
    ASSERT_THAT(task.probes, ElementsAre(Key("topic")));
    EXPECT_NEAR(task.probes.at("topic").train.count, task.probes.at("topic").eval.rows.count, 4);
}

TEST_F(RetentionPlan, ATasksOwnPromptsOverruleTheCheckpoints) {
    bench.write("model/modules.json", R"([{"path": "", "type": "Transformer"}])");
    bench.write("model/config_sentence_transformers.json", R"({"prompts": {"query": "q: ", "document": "d: "}})");
    const auto run = first_run(plan_with(retained("faq", "faq.csv", "query_prompt = ''")));
    const auto& tasks = run.configuration.task.retention;
    EXPECT_EQ(tasks.at("faq").query_prompt, "");
    EXPECT_EQ(tasks.at("faq").document_prompt, "d: ");
    EXPECT_EQ(tasks.at("general").query_prompt, "q: ");
}

TEST_F(RetentionPlan, RefusesWhatCannotBeScored) {
    const auto error_with = [&](const std::string& tasks) { return test::input_error_of([&] { plan_with(tasks); }); };
    EXPECT_THAT(error_with(retained("general", "faq.csv")), HasSubstr("belongs to the general set"));
    bench.write("flat.csv", "a,b,score\nthe cat,a dog,1.5\nthe town,a lamp,1.5\n");
    EXPECT_THAT(error_with(retained("flat", "flat.csv")), HasSubstr("1.5"));
    bench.write("stars.csv", "text,stars\nthe cat,1.5\nthe town,2.5\n");
    EXPECT_THAT(error_with(retained("stars", "stars.csv", "kind = 'regression'")),
                HasSubstr("this task is regression"));
    EXPECT_THAT(error_with(retained("faq", "faq.csv", "kind = 'retrieval'\ntrain = 'faq.csv'")),
                HasSubstr("scored on one file"));
}

TEST_F(RetentionPlan, TheGeneralSetsHeldOutRowsShareNoTextWithItsScoredRows) {
    const auto plan = plan_of(bench, {.top = "select_by = 'retention'",
                                      .task = "holdout_size = 40",
                                      .methods = "[[method]]\nname = 'repina-i'\nstrength = [0.1, 1]"});
    const auto run = first_run(plan);
    std::set<std::string> texts;
    std::size_t count = 0;
    for (const auto& [name, task] : run.configuration.task.retention) {
        EXPECT_EQ(task.eval.rows.count, name == "general" ? 300U : 80U);
        for (const auto& rows : {task.eval.rows, task.eval.documents}) {
            for (const auto& row : plan.rows.rows(rows)) {
                texts.insert(row.text);
                ++count;
            }
        }
    }
    EXPECT_THAT(run.configuration.task.retention, ElementsAre(Key("general"), Key("general-holdout")));
    EXPECT_EQ(texts.size(), count);
}

TEST(ChoosingByRetention, TakesTheBestKeeperWithinAPointOfTheBestHeldOutScore) {
    const auto finished = [](double score, double kept) {
        store::RunRecord run;
        run.status = store::Status::finished;
        run.scores["holdout"]["accuracy"] = score;
        run.configuration.task.retention[store::general_holdout_set].metric = "ndcg_10";
        run.evaluated[{"retention", "", store::general_holdout_set, store::last_step, "ndcg_10"}] = kept;
        // The scored rows point the other way.
        run.scores["eval"]["accuracy"] = 1 - score;
        run.evaluated[{"retention", "", store::general_set, store::last_step, "ndcg_10"}] = 1 - kept;
        return run;
    };
    const std::array runs{finished(0.80, 0.5), finished(0.79, 0.7), finished(0.795, 0.6), finished(0.785, 0.9)};
    std::vector<TrialRuns> trials;
    trials.reserve(runs.size());
    for (const auto& run : runs) {
        trials.push_back({std::to_string(trials.size()), {&run}});
    }
    EXPECT_EQ(choose_setting(trials, "accuracy", false).setting, "0");
    EXPECT_EQ(choose_setting(trials, "accuracy", true).setting, "1");
}

} // namespace
} // namespace eigenscope::study
