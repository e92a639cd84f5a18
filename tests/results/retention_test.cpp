// What is said of retention and of harm.

#include "core/results/findings/rules.hpp"
#include "tests/results/retention_runs.hpp"

#include <cmath>

namespace eigenscope::results {
namespace {

using testing::HasSubstr;

class RetentionFindings : public RetentionRuns {
protected:
    /// The standard normal's and Student's (2 degrees of freedom) 97.5% points, from tables.
    static constexpr double z = 1.959964;
    static constexpr double t2 = 4.302653;

    Harm harm() const {
        const RunTable runs(source());
        return harm_in(retention_changes(runs, 0, "A", retention_sets(runs, 0)));
    }
};

TEST_F(RetentionFindings, OneRunsLossIsTestedOnItsQueries) {
    add_tuned("A", 1, 80, 50);
    const auto loss = found("retention").at(0);
    EXPECT_EQ(loss["method"], "a");
    EXPECT_EQ(loss["on"], "general");
    EXPECT_EQ(loss["quantity"], "ndcg_10");
    EXPECT_NEAR(loss["before"], 0.9, 1e-12);
    EXPECT_NEAR(loss["after"], 0.5, 1e-12);
    // 40 of the 100 queries lose 1, and the others nothing.
    const double margin = z * std::sqrt(0.4 * 0.6 / 99);
    EXPECT_NEAR(loss["low"], -0.4 - margin, 1e-6);
    EXPECT_NEAR(loss["high"], -0.4 + margin, 1e-6);
    EXPECT_EQ(loss["verdict"], "lower");
    EXPECT_THAT(loss["text"].get<std::string>(), HasSubstr("interval over rows"));
    EXPECT_EQ(harm().verdict, Harm::Verdict::shown);
}

TEST_F(RetentionFindings, TwoSeedsWidenTheIntervalByHalfTheirGap) {
    add_tuned("A", 1, 80, 40);
    add_tuned("A", 2, 80, 60);
    // On average over the seeds, 30 queries lose 1 and 20 lose a half.
    const double margin = z * std::sqrt((0.3 + 0.2 / 4 - 0.16) / 99) + 0.1;
    EXPECT_NEAR(found("retention").at(0)["high"], -0.4 + margin, 1e-6);
}

TEST_F(RetentionFindings, ThreeSeedsCountAsASample) {
    for (const int seed : {1, 2, 3}) {
        add_tuned("A", seed, 80, 40 + 5 * seed);
    }
    // 35 queries lose 1, five lose two thirds and five a third. The seeds' SD is 0.05.
    const double rows = (0.35 + 0.05 * 4 / 9 + 0.05 / 9 - 0.16) / 99;
    EXPECT_NEAR(found("retention").at(0)["low"], -0.4 - std::sqrt(z * z * rows + t2 * t2 * 0.0025 / 3), 1e-6);
}

TEST_F(RetentionFindings, WithoutTheRowsTheVarianceIsBinomial) {
    add_tuned("A", 1, 80, 50);
    std::ranges::for_each(store::evaluated_rows_files(workspace.run("0")),
                          [](const auto& file) { std::filesystem::remove(file); });
    EXPECT_NEAR(found("retention").at(0)["low"], -0.4 - z * std::sqrt((0.9 * 0.1 + 0.5 * 0.5) / 100), 1e-6);
}

TEST_F(RetentionFindings, HarmIsRuledOutOnlyByANarrowInterval) {
    add_tuned("A", 1, 80, 90);
    EXPECT_EQ(harm().verdict, Harm::Verdict::ruled_out);
    add_search("general", 90, 88);
    EXPECT_EQ(found("retention").at(0)["verdict"], "unclear");
    EXPECT_EQ(harm().verdict, Harm::Verdict::unknown);
}

TEST_F(RetentionFindings, NothingThatWasNearChanceRulesOutHarm) {
    add_tuned("A", 1, 80, {});
    EXPECT_THAT(harm().sentence, HasSubstr("was not measured"));
    EXPECT_EQ(harm().verdict, Harm::Verdict::unknown);
    add_search("general", 3, 3);
    add_probe(54, 54);
    EXPECT_THAT(harm().sentence, HasSubstr("near chance"));
    EXPECT_EQ(harm().verdict, Harm::Verdict::unknown);
    EXPECT_THAT(summary().figure.panel.series, testing::IsEmpty());
}

TEST_F(RetentionFindings, AProbeCanShowHarmButNotItsAbsence) {
    add_tuned("A", 1, 80, {});
    add_probe(90, 90);
    EXPECT_EQ(harm().verdict, Harm::Verdict::unknown);
    add_probe(90, 70);
    EXPECT_EQ(harm().verdict, Harm::Verdict::shown);
    EXPECT_EQ(found("retention").at(0)["on"], "u");
}

TEST_F(RetentionFindings, TheUsersSearchReplacesTheGeneralSetButAProbeJoinsIt) {
    add_tuned("A", 1, 80, 45);
    const auto kept = [&] { return summary().figure.panel.series.at(0).x.at(0); };
    EXPECT_NEAR(kept(), 50, 1e-9);
    // The probe keeps 30 of its 40 points above chance.
    add_probe(90, 80);
    EXPECT_NEAR(kept(), (50 + 75) / 2.0, 1e-9);
    add_search("mine", 80, 20);
    EXPECT_NEAR(kept(), (25 + 75) / 2.0, 1e-9);
    EXPECT_EQ(found("retention").size(), 3U);
}

TEST_F(RetentionFindings, TheKeptSharesIntervalIsAJackknifeOfTheRatio) {
    add_tuned("A", 1, 80, 50);
    const std::array<std::pair<int, double>, 3> left_out{{{50, 49 / 89.0}, {40, 50 / 89.0}, {10, 50 / 90.0}}};
    double mean = 0;
    double squares = 0;
    for (const auto& [count, ratio] : left_out) {
        mean += count * ratio / 100;
        squares += count * ratio * ratio;
    }
    const TradeOffPoint point = summary().figure.panel.series.at(0).trade_off.points.at(0);
    // The set's 100 rows are the jackknife's groups, so the quantile is Student's with 99 degrees of freedom.
    EXPECT_NEAR(point.x_high, 100 * (50 / 90.0 + 1.984217 * std::sqrt(0.99 * (squares - 100 * mean * mean))), 1e-4);
    EXPECT_NEAR(point.y_low, 80 - 100 * z * std::sqrt(0.8 * 0.2 / 199), 1e-4);
}

TEST_F(RetentionFindings, TheComparisonLeadsWithScoreAndRetention) {
    add_seeds("A", 80, 45);
    add_seeds("B", 80, 81);
    const Table comparison = table("comparison");
    EXPECT_THAT(std::vector(comparison.columns.begin() + 2, comparison.columns.begin() + 7),
                testing::ElementsAre("Score", "Kept (%)", "General set (nDCG@10)", "Neighbours kept (%)", "RankMe"));
    EXPECT_EQ(row("comparison", 0).at(3), "100.0");
    EXPECT_EQ(row("comparison", 1).at(3), "50.0 ± 0.0 (3)");
    EXPECT_TRUE(comparison.rows.at(2).at(3).best);
    const auto differences = found("difference");
    const auto search = std::ranges::find(differences, "general",
                                          [](const auto& own) { return own["split"].template get<std::string>(); });
    ASSERT_NE(search, differences.end());
    EXPECT_EQ((*search)["quantity"], "retention_ndcg_10");
    EXPECT_NEAR((*search)["high"], 0.36 + z * std::sqrt(0.36 * 0.64 / 99), 1e-6);
}

TEST_F(RetentionFindings, TwoSeedsPrintNoIntervalThatSpansEverything) {
    add_tuned("A", 1, 80, 50);
    add_tuned("A", 2, 60, 50);
    add_tuned("B", 1, 60, 50);
    add_tuned("B", 2, 81, 50);
    const auto difference = found("difference").at(0);
    EXPECT_EQ(difference["low"], -1);
    EXPECT_THAT(difference["text"].get<std::string>(),
                testing::AllOf(HasSubstr("too wide to be of use"), testing::Not(HasSubstr("100"))));
}

} // namespace
} // namespace eigenscope::results
