// Which method is advised, in what words, and the plot that goes with it.

#include "tests/results/retention_runs.hpp"

namespace eigenscope::results {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class Recommendation : public RetentionRuns {
protected:
    void expect_advice(const std::string& method, const testing::Matcher<std::string>& text) const {
        const auto advice = found("recommendation");
        ASSERT_EQ(advice.size(), 1U);
        EXPECT_EQ(advice[0]["method"], method);
        EXPECT_THAT(advice[0]["text"].get<std::string>(), text);
    }

    Series plotted(TradeOffRole::Kind kind) const {
        const auto series = summary().figure.panel.series;
        const auto own = std::ranges::find(series, kind, [](const Series& each) { return each.trade_off.kind; });
        return own == series.end() ? Series() : *own;
    }
};

TEST_F(Recommendation, IsTheMethodThatKeepsMostAmongThoseNotShownToScoreWorse) {
    add_seeds("A", 80, 45);
    add_seeds("B", 79, 81);
    add_seeds("C", 60, 90);
    add_seeds("D", 79, 63);
    // B is wrong on 2 more rows of 200 than A: 1.96 √(0.01 · 0.99 / 199) is 1.4 points.
    expect_advice(
        "b",
        AllOf(StartsWith("Use B (fairly sure): it keeps 90% of the pre-trained model's search score on the "
                         "general set, against 50% for A, and its accuracy is not shown to be worse "
                         "(79.0 against 80.0)."),
              HasSubstr("-1.0 points (95% confidence interval -2.4 to +0.4), so it may be worse by as much as 2.4"),
              HasSubstr("C keeps more (100%), but its accuracy differs from A's by -20.0 points")));
    EXPECT_EQ(findings_of(source(), Differences::main, {}).at(0).kind(), "recommendation");
    EXPECT_EQ(plotted(TradeOffRole::Kind::advised).key.label, "B");
    EXPECT_THAT(plotted(TradeOffRole::Kind::front).y, ElementsAre(80, 79, 60)) << "B beats D";
    EXPECT_THAT(plotted(TradeOffRole::Kind::pretrained).x, ElementsAre(100));
    EXPECT_EQ(row("trade-off", 2).back(), "scores worse");
    EXPECT_EQ(row("trade-off", 3).back(), "keeps less");
}

TEST_F(Recommendation, IsSureOfAMethodThatLeadsOnBothCounts) {
    add_seeds("A", 78, 45);
    add_seeds("B", 79, 81);
    expect_advice("b", AllOf(StartsWith("Use B (sure)"), HasSubstr("has the best accuracy (79.0)")));
}

TEST_F(Recommendation, IsNotSureOfABestScoreThatMayBeWorse) {
    add_seeds("A", 78, 45);
    for (const int seed : {1, 2, 3}) {
        add_tuned("B", seed, 77 + seed, 81);
    }
    // B leads by 0, 1 and 2 points, so the seeds alone give 4.30 · 1 / √3 = 2.5 points either way.
    expect_advice("b", AllOf(StartsWith("Use B (fairly sure)"), HasSubstr("it may be worse by as much as")));
}

TEST_F(Recommendation, WithOneSeedIsTentativeAndStillPassesOverAPoorScorer) {
    add_tuned("A", 1, 80, 45);
    add_tuned("B", 1, 60, 90);
    expect_advice("a", AllOf(StartsWith("Use A (tentative)"), HasSubstr("B scores worse"), HasSubstr("With one seed")));
    EXPECT_EQ(summary().advice.more_seeds, 2U);
}

TEST_F(Recommendation, DoesNotSayThatTheSamePrintedShareIsMore) {
    add_seeds("A", 80, 81);
    for (const int seed : {1, 2, 3}) {
        add_tuned("B", seed, 60, seed == 1 ? 82 : 81);
    }
    expect_advice("a", AllOf(HasSubstr("it keeps 90%"), testing::Not(HasSubstr("keeps more"))));
}

TEST_F(Recommendation, IsNeverAMethodThatKeepsAllBecauseItLearnedNothing) {
    add_tuned("A", 1, 22, 45);
    add_tuned("B", 1, 21, 90);
    expect_advice("a", HasSubstr("B keeps more (100%), but did not learn the task in its one run"));
    EXPECT_EQ(plotted(TradeOffRole::Kind::failed).key.label, "B");
    EXPECT_THAT(plotted(TradeOffRole::Kind::front).x, testing::IsEmpty());
}

TEST_F(Recommendation, PassesOverAMethodWithAFailedRunAlthoughTheTestCannot) {
    add_seeds("A", 80, 45);
    for (const int seed : {1, 2, 3}) {
        add_tuned("B", seed, seed == 1 ? 20 : 80, 81);
    }
    expect_advice("a", HasSubstr("did not learn the task in 1 of 3 runs"));
}

TEST_F(Recommendation, NamesNoMethodIfNoRunLearned) {
    add_tuned("A", 1, 20, 45);
    add_tuned("B", 1, 20, 90);
    expect_advice("", StartsWith("No method can be advised, because no run learned the task."));
}

TEST_F(Recommendation, GoesByTheScoreIfNothingIsLost) {
    add_seeds("A", 79, 90);
    add_seeds("B", 80, 90);
    expect_advice("b", AllOf(HasSubstr("loses next to nothing"), HasSubstr("A would do too")));
}

TEST_F(Recommendation, SaysThatALeadInWhatIsKeptMayBeChance) {
    add_seeds("A", 80, 60);
    add_seeds("B", 80, 61);
    expect_advice("b", AllOf(StartsWith("Use B (tentative)"), HasSubstr("which may be chance")));
}

TEST_F(Recommendation, WithoutRetentionNeedsADifferenceInTheScore) {
    add_seeds("A", 80, {});
    add_seeds("B", 60, {});
    expect_advice("a", HasSubstr("B scores worse, but what the model kept was not measured"));
    add_seeds("C", 79, {});
    expect_advice("", AllOf(StartsWith("No method can be advised: A and C"), HasSubstr("was not measured")));
    EXPECT_THAT(table("comparison").caption, HasSubstr("was not measured"));
}

TEST_F(Recommendation, DescribesASingleMethod) {
    add_seeds("A", 80, 45);
    expect_advice("a", StartsWith("A is the only method so far: its accuracy is 80.0, and it keeps 50%"));
}

TEST_F(Recommendation, IsTentativeWhileRunsAreUnfinished) {
    add_seeds("A", 78, 45);
    add_seeds("B", 79, 81);
    add_run("t", "C", 1, 0);
    amend([](store::RunRecord& run) { run.status = store::Status::queued; });
    expect_advice("b", AllOf(StartsWith("Use B (tentative)"), HasSubstr("1 run has not finished")));
}

TEST_F(Recommendation, IsMadeForEachTask) {
    for (const auto& [task, score] : {std::pair("t", 80), {"v", 60}, {"w", 80}}) {
        add_seeds("A", 80, 45, task);
        add_seeds("B", score, 81, task);
    }
    const auto summaries = summaries_of(source(), {});
    EXPECT_THAT(summaries.at(1).advice.text, StartsWith("On v, use A"));
    EXPECT_EQ(summaries.at(1).figure.name, "trade-off-2");
    EXPECT_EQ(advice_overview(summaries), "Of the study's 3 comparisons, B is advised in 2 and A in 1.");
}

TEST_F(Recommendation, PlotsAPathWithTheNumbersOfItsTable) {
    add_tuned("A", 1, 80, 45);
    amend([](store::RunRecord& run) {
        for (const auto& [mix, score, search] : {std::tuple("0", 0.3, 0.9), {"0.6", 0.75, 0.72}, {"1", 0.8, 0.45}}) {
            run.evaluated[{"interpolation", mix, "eval", last_step, "accuracy"}] = score;
            run.evaluated[{"retention", std::string("mix_") + mix, "general", last_step, "ndcg_10"}] = search;
        }
    });
    const Series path = plotted(TradeOffRole::Kind::path);
    EXPECT_THAT(path.x, testing::Pointwise(testing::DoubleNear(1e-9), {100, 80, 50}));
    EXPECT_THAT(path.y, testing::Pointwise(testing::DoubleNear(1e-9), {30, 75, 80}));
    EXPECT_EQ(path.trade_off.points.at(1).mix, 0.6);
    EXPECT_THAT(row("interpolation", 1), ElementsAre("t (accuracy)", "eval", "A", "0.6", "75.0 (1)", "80.0 (1)", "–"));
}

} // namespace
} // namespace eigenscope::results
