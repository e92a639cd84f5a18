#include "core/study/schedule/schedule.hpp"
#include "tests/study/planned.hpp"

#include <gmock/gmock.h>

namespace eigenscope::study {
namespace {

using store::RunRecord;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

/// Plays a study through with made-up scores in place of training.
class Scheduling : public testing::Test {
protected:
    Schedule next(const Plan& plan) {
        auto schedule = make_schedule(
            plan, record, [&](const std::string& id) { return runs.contains(id) ? &runs[id] : nullptr; },
            "no workspace");
        record = schedule.record;
        return schedule;
    }

    /// Finishes what is wanted, and returns it as "lambda/seed".
    std::vector<std::string> finish_round(const Plan& plan) {
        std::vector<std::string> done;
        for (auto run : next(plan).wanted) {
            if (!runs.contains(run.id) || needs_evaluation(runs[run.id], run)) {
                run.status = store::Status::finished;
                run.scores = {{"holdout", {{"accuracy", holdout(run)}}}, {"eval", {{"accuracy", 1 - holdout(run)}}}};
                run.majority_scores = {{"holdout", {{"accuracy", 0.5}}}};
                runs[run.id] = run;
                done.push_back(label(run.id));
            }
        }
        return done;
    }

    std::string label(const std::string& id) {
        return spec::value_text(runs[id].configuration.parameters.at("lambda")) + '/' + std::to_string(runs[id].seed);
    }

    std::vector<std::string> prunable(const Plan& plan) {
        std::vector<std::string> labels;
        for (const auto& id : next(plan).prunable) {
            labels.push_back(label(id));
        }
        return labels;
    }

    Plan plan_with(const std::string& top, const std::string& more = "") const {
        return plan_of(bench, test::StudyParts{.top = top,
                                               .task = "train_size = 50",
                                               .methods = "[[method]]\nname = 'wc'\nlambda = [1, 2, 3]\n" + more});
    }

    test::Workbench bench;
    std::map<std::string, RunRecord> runs;
    std::optional<store::StudyRecord> record;
    std::function<double(const RunRecord&)> holdout = [](const RunRecord& run) {
        return spec::number_of(run.configuration.parameters, "lambda") == 2 ? 0.9 : 0.7;
    };
};

TEST_F(Scheduling, ChoosesOnTheTrialSeedsThenRunsOnlyTheWinner) {
    const auto plan = plan_with("seeds = [1, 2, 3]\nselect_seeds = [1]");
    EXPECT_THAT(finish_round(plan), ElementsAre("1/1", "2/1", "3/1"));
    EXPECT_THAT(finish_round(plan), ElementsAre("2/2", "2/3"));
    EXPECT_THAT(finish_round(plan), IsEmpty());
    for (const auto& run : record->runs) {
        EXPECT_EQ(run.reported, run.setting == "lambda = 2");
    }
}

TEST_F(Scheduling, ASavedChoiceServesSeedsAddedLater) {
    finish_round(plan_with("seeds = [1]"));
    finish_round(plan_with("seeds = [1]"));
    EXPECT_THAT(finish_round(plan_with("seeds = [1, 2]")), ElementsAre("2/2"));
}

TEST_F(Scheduling, AStoppedTrialKeepsTheChoiceOpenAndAnErrorLeavesItUnsettled) {
    const auto plan = plan_with("seeds = [1]");
    finish_round(plan);
    auto& best = std::ranges::find_if(runs, [&](const auto& run) { return label(run.first) == "2/1"; })->second;
    best.status = store::Status::stopped;
    EXPECT_THAT(next(plan).record.choices, IsEmpty());
    best.status = store::Status::error;
    EXPECT_EQ(next(plan).record.choices.begin()->second.setting, "lambda = 1");
    best.status = store::Status::finished;
    EXPECT_EQ(next(plan).record.choices.begin()->second.setting, "lambda = 2");
}

TEST_F(Scheduling, AddsSeedsUntilEnoughSucceedOrTheLimit) {
    holdout = [](const RunRecord& run) { return run.seed == 2 || run.seed == 3 ? 0.505 : 0.8; };
    const auto plan = plan_with("seeds = [1, 2]\nselect_seeds = [1]\nsuccessful_seeds = 2");
    finish_round(plan);
    for (const auto* added : {"1/2", "1/3", "1/4"}) {
        EXPECT_THAT(finish_round(plan), ElementsAre(added));
    }
    EXPECT_THAT(finish_round(plan), IsEmpty());
    EXPECT_THAT(finish_round(plan_with("seeds = [1, 2]\nselect_seeds = [1]\nsuccessful_seeds = 9\nmax_seeds = 5")),
                ElementsAre("1/5"));
}

TEST_F(Scheduling, KeepsTheChosenWeights) {
    const auto plan = plan_with("seeds = [1]", "[storage]\nweights = 'chosen'");
    finish_round(plan);
    EXPECT_THAT(prunable(plan), UnorderedElementsAre("1/1", "3/1"));
}

TEST_F(Scheduling, PrunesOnlyAfterTheProbes) {
    const auto plan =
        plan_with("probe = true", "[storage]\nweights = 'none'\n[[task]]\nname = 'topic'\nfine_tune = false\n"
                                  "train = 'topic-train.jsonl'\neval = 'topic-eval.jsonl'");
    finish_round(plan);
    EXPECT_THAT(prunable(plan), UnorderedElementsAre("1/1", "3/1"));
    EXPECT_THAT(finish_round(plan), ElementsAre("2/1"));
    EXPECT_THAT(prunable(plan), UnorderedElementsAre("1/1", "2/1", "3/1"));
}

} // namespace
} // namespace eigenscope::study
