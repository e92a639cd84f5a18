#include "core/store/evaluated_rows.hpp"
#include "tests/results/result_tables.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace eigenscope::results {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

void set_probe(store::RunRecord& run, const std::string& task, const std::string& metric, double before, double after) {
    run.evaluated[{"transfer", "", task, 0, metric}] = before;
    run.evaluated[{"transfer", "", task, last_step, metric}] = after;
}

TEST_F(ResultTables, TurnTable19IntoItsAverageRanks) {
    const std::vector<std::string> methods = {"STD++", "DA", "WC", "ReInit", "R3F", "REPINA-I", "REPINA-MLP"};
    // Razdaibiedina et al., Table 19. R3F and REPINA-I tie on Yelp.
    const std::map<std::string, std::vector<double>> scores = {
        {"qqp", {68.28, 65.63, 69.01, 68.46, 67.45, 68.76, 70.38}},
        {"cola", {41.57, 40.39, 45.14, 43.73, 40.76, 43.98, 45.28}},
        {"rte", {59.13, 61.37, 58.99, 60.29, 60.02, 60.83, 59.3}},
        {"mnli", {37.7, 40.24, 33.71, 41.47, 37.8, 38.35, 41.18}},
        {"yelp", {92.51, 92.68, 92.97, 93.64, 93.13, 93.13, 93.3}},
        {"chemprot", {55.22, 58.6, 59.52, 64.92, 59.6, 63.28, 62.32}},
        {"qnli", {75.11, 78.72, 75.27, 77.62, 77.43, 78.82, 76.13}},
        {"imdb", {86.11, 89.17, 89.51, 89.44, 89.09, 90.38, 90.33}},
        {"scicite", {76.86, 77.2, 76.23, 78.86, 77.39, 76.11, 75.76}},
        {"sst", {88.41, 88.1, 88.14, 88.3, 88.47, 89.29, 88.59}},
        {"mrpc", {84.43, 83.81, 84.93, 84.87, 84.71, 84.65, 84.08}},
        {"scitail", {82.31, 87.65, 86.2, 87.8, 88.6, 88.9, 86.5}},
        {"agnews", {88.08, 87.51, 87.55, 87.36, 87.99, 88.53, 88.13}}};
    for (const auto& [task, by_method] : scores) {
        for (std::size_t method = 0; method < methods.size(); ++method) {
            add_run(task, methods[method], 1, by_method[method]);
        }
    }
    EXPECT_THAT(row("average-rank", 0),
                ElementsAre("all tasks", "5.62", "4.92", "4.62", "3.00", "4.04", "2.50", "3.31"));
    EXPECT_THAT(row("mean-over-tasks", 0),
                ElementsAre("all tasks", "72.0", "73.2", "72.9", "74.4", "73.3", "74.2", "73.9"));
    EXPECT_THAT(row("wins", 4), ElementsAre("all tasks", "R3F", "13", "3", "4", "4", "10", "–", "10", "8"));
    EXPECT_EQ(row("average-rank-all-runs", 0), row("average-rank", 0));
}

TEST_F(ResultTables, ReportWithAndWithoutFailedRuns) {
    for (const auto& [seed, first, second] : {std::tuple(1, 80, 70), {2, 84, 72}, {3, 19, 74}}) {
        add_run("t", "A", seed, first);
        add_run("t", "B", seed, second);
    }
    EXPECT_THAT(row("scores", 0), ElementsAre("t (accuracy)", "82.0 ± 2.8 (2)", "72.0 ± 2.0 (3)"));
    EXPECT_THAT(row("scores-all-runs", 0), ElementsAre("t (accuracy)", "61.0 ± 36.4 (3)", "72.0 ± 2.0 (3)"));
    EXPECT_THAT(row("stability", 0), ElementsAre("all tasks", "Runs that succeeded (%)", "67", "100"));
    const auto scores = table("scores");
    EXPECT_THAT(scores.caption, HasSubstr("t is judged on the evaluation set"));
    EXPECT_THAT(scores.caption, HasSubstr("none is bold"));
    EXPECT_FALSE(scores.rows[0][1].best) << "two seeds cannot show ten points to be more than chance";
    EXPECT_THAT(scores.rows[0][1].runs, ElementsAre("0", "2"));
}

TEST_F(ResultTables, RankWithFailedRunsCountedAndByGroup) {
    for (const auto& [task, first, second] : {std::tuple("rte", 80, 70), {"sst2", 90, 84}, {"chemprot", 60, 61}}) {
        add_run(task, "A", 1, first);
        add_run(task, "A", 2, 19);
        add_run(task, "B", 1, second);
    }
    EXPECT_THAT(row("average-rank", 0), ElementsAre("all tasks", "1.33", "1.67"));
    EXPECT_THAT(row("average-rank-all-runs", 0), ElementsAre("all tasks", "2.00", "1.00"));
    EXPECT_THAT(row("scores-by-group", 0), ElementsAre("all tasks", "GLUE", "2", "left out", "85.0", "77.0"));
    EXPECT_THAT(row("scores-by-group", 3), ElementsAre("all tasks", "non-GLUE", "1", "counted", "39.5", "61.0"));
    EXPECT_THAT(row("wins-by-group", 1), ElementsAre("all tasks", "GLUE", "B", "2", "2", "–"));
    EXPECT_THAT(row("wins-by-group", 2), ElementsAre("all tasks", "non-GLUE", "A", "1", "–", "1"));
}

TEST_F(ResultTables, FailARunAtOrBelowItsTasksThreshold) {
    for (const auto& [seed, score] : {std::pair(1, 50), {2, 52}, {3, 30}}) {
        add_run("t", "A", seed, score);
    }
    study.conditions[0].failure_threshold = 0.5;
    EXPECT_THAT(row("scores", 0), ElementsAre("t (accuracy)", "52.0 (1)"));
    EXPECT_THAT(table("scores").caption, HasSubstr("not above its task's threshold (t 50)"));
}

TEST_F(ResultTables, GiveTheRankWonBackAndRankByDiversityAndProbing) {
    study.probe_metrics = {{"t", "accuracy"}, {"u", "accuracy"}};
    for (const auto& [task, series, score, rankme] :
         {std::tuple("t", "A", 80, 60), {"t", "B", 79, 90}, {"u", "A", 80, 99}, {"u", "B", 80, 100}}) {
        add_run(task, series, 1, score);
        auto run = workspace.read_run(study.runs.back().id);
        run.pretrained_diversity["eval"].cls.rankme = 100;
        run.diversity["eval"].cls = {.rankme = static_cast<double>(rankme), .top10_share = rankme / 100.0};
        const std::string other = task == std::string("t") ? "u" : "t";
        run.configuration.task.probes[other].eval.rows.count = 100;
        set_probe(run, other, "accuracy", 0.5, 1.0 / rankme);
        workspace.run(run.id).write(run);
    }
    EXPECT_THAT(row("rank-won-back", 1),
                ElementsAre("t (accuracy)", "B", "79.0 (1)", "-1.0", "90.0 (1)", "100.0", "75"));
    EXPECT_EQ(row("rank-won-back", 3).back(), "–") << "the baseline lost next to nothing";
    EXPECT_THAT(row("average-rank-diversity", 0), ElementsAre("all tasks", "RankMe", "2.00", "1.00"));
    EXPECT_THAT(row("average-rank-diversity", 2), ElementsAre("all tasks", "Top-10 share (%)", "1.00", "2.00"));
    EXPECT_THAT(row("average-rank-probing", 0), ElementsAre("all tasks", "1.00", "2.00"));
}

/// Every seed of A and of B makes the same predictions on another task's 400 rows, so all variance comes from the rows.
class ProbingTables : public ResultTables {
protected:
    /// A gets the first 200 rows right, and B those from `lost` up to 200 + `won`.
    void add_runs(int won, int lost, bool stores_predictions) {
        study.probe_metrics = {{"t", "accuracy"}, {"u", "accuracy"}};
        for (const int seed : {1, 2, 3}) {
            for (const auto& [series, first, end] : {std::tuple("A", 0, 200), {"B", lost, 200 + won}}) {
                add_run("t", series, seed, 80);
                auto run = workspace.read_run(study.runs.back().id);
                run.configuration.task.probes["u"].eval.rows.count = 400;
                set_probe(run, "u", "accuracy", 0.5, (end - first) / 400.0);
                workspace.run(run.id).write(run);
                store::Predictions rows{std::vector(400, 1), std::vector(400, 0)};
                std::fill(rows.prediction.begin() + first, rows.prediction.begin() + end, 1);
                if (stores_predictions) {
                    store::write_evaluated_rows(workspace.run(run.id), {{{"transfer", "", "u"}, rows}});
                }
            }
        }
    }

    /// Expects B to lead by 3 points. `variance` is the variance of that lead, with scores as fractions.
    void expect_lead(double variance, bool significant) const {
        const auto rows = table("differences").rows;
        const auto probing = std::ranges::find_if(rows, [](const auto& cells) { return cells[2].words == "u"; });
        ASSERT_NE(probing, rows.end());
        EXPECT_NEAR(probing->at(7).value, 3 - 195.9964 * std::sqrt(variance), 1e-4);
        EXPECT_EQ(probing->back().words, significant ? "higher" : "unclear");
        EXPECT_EQ(table("probing").rows.at(0).back().best, significant);
        EXPECT_EQ(table("probing-matrix").rows.at(2).back().best, significant);
    }
};

// The variances are those of a mean of paired differences: (share of rows that differ − lead²) / (n − 1).
TEST_F(ProbingTables, ALeadThatNoRowContradictsIsSignificant) {
    add_runs(12, 0, true);
    expect_lead((12 / 400.0 - 0.0009) / 399, true);
}

TEST_F(ProbingTables, TheSameLeadIsNotSignificantWhereManyRowsDiffer) {
    add_runs(60, 48, true);
    expect_lead((108 / 400.0 - 0.0009) / 399, false);
}

TEST_F(ProbingTables, TakeErrorsAsIndependentWithoutPredictions) {
    add_runs(12, 0, false);
    expect_lead((0.5 * 0.5 + 0.53 * 0.47) / 400, false);
}

TEST_F(ResultTables, EndIntervalsAtWhatScoresCanDifferBy) {
    for (const auto& [seed, first, second] : {std::tuple(1, 66, 44), {2, 52, 46}}) {
        add_run("t", "A", seed, first);
        add_run("t", "B", seed, second);
        for (const auto& own : {study.runs.rbegin()[0], study.runs.rbegin()[1]}) {
            auto run = workspace.read_run(own.id);
            run.configuration.task.probes["u"].eval.rows.count = 1'000'000;
            const double score = run.score("eval", "accuracy");
            for (const char* other : {"u", "v"}) {
                set_probe(run, other, "accuracy", 0, score);
                set_probe(run, other, "mcc", 0, score);
            }
            run.configuration.task.probes["v"] = run.configuration.task.probes["u"];
            workspace.run(run.id).write(run);
        }
    }
    // The differences are −22 and −6. Two probes halve alpha, and t(0.9875, 1) = 25.452 gives −217.6 to 189.6. Two
    // correlations differ by at most 200 points.
    study.probe_metrics = {{"u", "accuracy"}, {"v", "mcc"}};
    std::map<std::string, std::pair<std::string, std::string>> intervals;
    for (const auto& cells : table("differences").rows) {
        intervals[cells[2].words] = {cells[7].text(), cells[8].text()};
    }
    EXPECT_THAT(intervals["u"], testing::Pair("-100.0", "100.0"));
    EXPECT_THAT(intervals["v"], testing::Pair("-200.0", "189.6"));
}

TEST_F(ResultTables, LeaveOutAScoreOnOtherRows) {
    add_run("t", "A", 1, 80);
    add_run("t", "A", 2, 90, "other rows");
    EXPECT_THAT(row("scores", 0), ElementsAre("t (accuracy)", "80.0 (1)"));
}

TEST(TableText, KeepsUsersWordsAsWords) {
    const Table table{.name = "t",
                      .title = "T",
                      .columns = {"Method", "Score"},
                      .rows = {{{.words = "=a|b_c & \"d\", 5%"},
                                {.value = 81.25, .deviation = 0.5, .count = 3, .decimals = 2, .best = true}},
                               {{.words = "none"}, {}}}};
    EXPECT_EQ(to_csv(table), "Method,Score,Score SD,Score n\n\"'=a|b_c & \"\"d\"\", 5%\",81.25,0.5,3\nnone,,,\n");
    EXPECT_THAT(to_markdown(table), HasSubstr(R"(| =a\|b\_c &amp; "d", 5% | **81.25 ± 0.50 (3)** |)"));
    EXPECT_THAT(to_latex(table), HasSubstr(R"(=a\textbar{}b\_c \& "d", 5\% & $\mathbf{81.25}_{\pm 0.50}$ \\)"));
}

TEST(TableText, PutsNoSignOnAValueThatRoundsToZero) {
    EXPECT_EQ(Cell{.value = -0.04}.text(), "0.0");
    EXPECT_EQ(Cell{.value = -0.06}.text(), "-0.1");
    EXPECT_THAT(to_latex({.columns = {"Gain"}, .rows = {{{.value = -0.04}}}}), HasSubstr("$0.0$"));
}

TEST(TableText, MovesWhatAllRowsShareToTheLatexCaption) {
    Table table{.title = "Scores",
                .caption = "Mean over seeds, with the number of runs in brackets.",
                .columns = {"Task", "Method", "Score"},
                .label_columns = 2,
                .rows = {{{.words = "rte"}, {.words = "A"}, {.value = 60, .count = 3}},
                         {{.words = "rte"}, {.words = "B"}, {.value = 70, .count = 3}}}};
    EXPECT_THAT(to_latex(table), HasSubstr("{lr}\n\\toprule\nMethod & Score \\\\\n\\midrule\nA & $60.0$ \\\\\n"));
    EXPECT_THAT(to_latex(table), HasSubstr("{Scores: rte. Mean over seeds. Each mean is over 3 runs.}"));

    table.rows[1] = {{.words = "mrpc"}, {.words = "B"}, {.value = 70, .count = 2}};
    EXPECT_THAT(to_latex(table), HasSubstr(R"(rte & A & $60.0$\,{\scriptsize(3)} \\)"));
    EXPECT_THAT(to_latex(table), HasSubstr("{Scores. Mean over seeds, with the number of runs in brackets.}"));
}

} // namespace
} // namespace eigenscope::results
