// Which differences between methods are significant, when the sampled rows or checkpoint selection could explain them.

#include "core/base/files.hpp"
#include "core/base/random.hpp"
#include "core/results/findings/finding.hpp"
#include "tests/results/result_tables.hpp"

#include <cmath>

namespace eigenscope::results {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Significance : public ResultTables {
protected:
    /// 200 rows of two well-separated classes. The head is wrong on rows 0, 5, 10 and so on, `wrong` rows in all.
    static store::EmbeddingSet two_classes(std::size_t wrong) {
        store::EmbeddingSet set{
            .cls = Matrix(200, 4), .label_names = {"a", "b"}, .logits = Matrix(200, 2), .logit_names = {"a", "b"}};
        Random random(1);
        for (std::size_t row = 0; row < 200; ++row) {
            const int label = set.label.emplace_back(row % 2);
            std::ranges::generate(set.cls.row(row), [&] { return 20 * label + random.normal(); });
            const int predicted = set.prediction.emplace_back(row % 5 == 0 && row / 5 < wrong ? 1 - label : label);
            set.logits.row(row)[predicted] = 1;
        }
        return set;
    }

    /// 60 rows in which each column's scale is `decay` times the previous column's.
    static store::EmbeddingSet decaying(double decay, std::uint64_t seed) {
        store::EmbeddingSet set{.cls = Matrix(60, 8)};
        Random shared(1);
        Random own(seed);
        for (std::size_t index = 0; float& value : set.cls.values) {
            value = (shared.normal() + 0.1 * own.normal()) * std::pow(decay, index++ % 8);
        }
        return set;
    }

    void add_classifiers(std::size_t wrong_in_a, std::size_t wrong_in_b) {
        for (const int seed : {1, 2, 3}) {
            for (const auto& [series, wrong] : {std::pair("A", wrong_in_a), {"B", wrong_in_b}}) {
                add_run("t", series, seed, 100 - wrong / 2.0);
                store_snapshot(two_classes(wrong));
            }
        }
    }

    /// Returns the difference, the p-value and the verdict from the quantity's row of the named table.
    std::tuple<double, double, std::string> comparison(const std::string& name, const std::string& quantity) const {
        for (const auto& cells : table(name).rows) {
            if (cells[1].words == quantity) {
                return {cells[6].value, cells[9].value, cells[10].words};
            }
        }
        throw std::runtime_error("no row " + quantity);
    }

    /// The methods that are bold in a column of the comparison.
    std::vector<std::string> bold_in(const std::string& title) const {
        const Table shown = table("comparison");
        const auto column = std::ranges::find(shown.columns, title) - shown.columns.begin();
        std::vector<std::string> methods;
        for (const auto& cells : shown.rows) {
            if (cells.at(column).best) {
                methods.push_back(cells[1].words);
            }
        }
        return methods;
    }

    void mark_chosen(const std::string& series, store::RunOrigin::ChosenOn rows) const {
        for (const store::StudyRun& entry : study.runs) {
            if (auto run = workspace.read_run(entry.id); entry.series == series) {
                run.origin.chosen_on = rows;
                workspace.run(run.id).write(run);
            }
        }
    }
};

TEST_F(Significance, OneRowInTwoHundredIsNoDifferenceInAMeasure) {
    add_classifiers(1, 0);
    const auto [difference, p, verdict] = comparison("differences-in-measures", "NC4");
    EXPECT_NEAR(difference, 0.005, 1e-12);
    EXPECT_EQ(verdict, "unclear");
    EXPECT_GT(p, 0.3);
}

TEST_F(Significance, FortyRowsInTwoHundredAre) {
    add_classifiers(40, 0);
    EXPECT_EQ(std::get<2>(comparison("differences-in-measures", "NC4")), "higher");
}

TEST_F(Significance, ADamagedCacheChangesNoInterval) {
    add_classifiers(12, 0);
    const std::string before = to_csv(table("differences-in-measures"));
    std::size_t files = 0;
    for (const auto& entry : std::filesystem::directory_iterator(workspace.cache_folder() / "jackknife")) {
        std::string text = read_file(entry.path());
        std::ranges::replace(text.begin() + 17, text.end(), '9', '1');
        write_file(entry.path(), text);
        ++files;
    }
    EXPECT_GT(files, 0U);
    EXPECT_EQ(to_csv(table("differences-in-measures")), before);
}

TEST_F(Significance, BoldIsTheBestAndWhatDoesNotDifferSignificantlyFromIt) {
    for (const int seed : {1, 2, 3, 4}) {
        for (const auto& [series, decay] : {std::pair("A", 0.4), {"B", 0.9}, {"C", 0.9}}) {
            add_run("t", series, seed, 80);
            store_snapshot(decaying(decay, study.runs.size()));
        }
    }
    EXPECT_THAT(bold_in("RankMe"), ElementsAre("B", "C"));
    EXPECT_THAT(bold_in("Score"), testing::IsEmpty()) << "the scores are all the same";
}

TEST_F(Significance, AMeanWithAFailedRunIsNeverBoldOrTheBest) {
    for (const int seed : {1, 2, 3, 4, 5, 6}) {
        for (const auto& [series, decay, seconds] : {std::tuple("A", 0.4, 30), {"B", 0.7, 20}, {"C", 0.9, 10}}) {
            add_run("t", series, seed, series == std::string("C") && seed == 1 ? 20 : 80);
            store_snapshot(decaying(decay, study.runs.size()));
            amend([&](store::RunRecord& run) { run.training_seconds = seconds + 0.1 * seed, run.training_tokens = 1; });
        }
    }
    EXPECT_THAT(bold_in("RankMe"), ElementsAre("B"));
    EXPECT_THAT(table("comparison").caption, HasSubstr("includes a failed run is never bold"));
    const auto times = table("wall-time").rows.at(0);
    EXPECT_THAT((std::array{times[1].best, times[2].best, times[3].best}), ElementsAre(false, true, false));
}

TEST_F(Significance, GmAndHmAreNeverBoldOrRanked) {
    for (const std::string task : {"t", "u"}) {
        for (const int seed : {1, 2, 3, 4}) {
            for (const auto& [series, decay] : {std::pair("A", 0.4), {"B", 0.9}}) {
                add_run(task, series, seed, 80);
                store_snapshot(decaying(decay, study.runs.size()));
            }
        }
    }
    EXPECT_THAT(bold_in("RankMe"), ElementsAre("B", "B"));
    for (const auto& cells : table("diversity").rows) {
        if (cells[1].words == "GM-5" || cells[1].words == "HM-5") {
            EXPECT_GT(cells.back().value, 2 * cells[3].value);
            EXPECT_FALSE(cells.back().best) << cells[1].words;
        }
    }
    EXPECT_THAT(to_csv(table("average-rank-diversity")), testing::Not(testing::ContainsRegex("[GH]M-")));
}

TEST_F(Significance, CentredRankMeStandsBesideRankMeAndIgnoresAnOffset) {
    // The rows are ±1 along each of four axes, so every direction has the same variance.
    for (const auto& [series, offset] : {std::pair("A", 100.F), {"B", 0.F}}) {
        Matrix rows(8, 4);
        std::ranges::fill(rows.values, offset);
        for (std::size_t row = 0; row < rows.rows; ++row) {
            rows.row(row)[row / 2] += row % 2 == 0 ? 1 : -1;
        }
        add_run("t", series, 1, 80);
        store_snapshot({.cls = rows});
    }
    const Table comparison = table("comparison");
    const auto column = std::ranges::find(comparison.columns, "RankMe") - comparison.columns.begin();
    ASSERT_EQ(comparison.columns.at(column + 1), "Centred RankMe");
    EXPECT_LT(comparison.rows.at(1).at(column).value, 1.1);
    EXPECT_NEAR(comparison.rows.at(1).at(column + 1).value, 4, 1e-4);
    EXPECT_NEAR(comparison.rows.at(2).at(column + 1).value, 4, 1e-4);
    EXPECT_THAT(to_csv(table("differences")), HasSubstr("Centred RankMe"));
}

TEST_F(Significance, AMeasureIsNotSignificantWithoutItsVectors) {
    for (const int seed : {1, 2, 3}) {
        for (const auto& [series, rankme] : {std::pair("A", 50), {"B", 51}}) {
            add_run("t", series, seed, 80);
            amend([&](store::RunRecord& run) { run.diversity["eval"].cls.rankme = rankme; });
        }
    }
    EXPECT_EQ(std::get<2>(comparison("differences", "RankMe")), "unclear");
}

TEST_F(Significance, OneTableTestsADifference) {
    add_classifiers(40, 0);
    workspace.write_study(study);
    for (const Table& own : results_of(open_source(workspace, study.name), {.speed = Speed::quick}).tables) {
        EXPECT_THAT(own.columns, testing::Not(testing::Contains("p"))) << own.name;
    }
    EXPECT_EQ(std::get<2>(comparison("differences", "Accuracy (%)")), "higher");
}

TEST_F(Significance, ALeadFromACheckpointChosenOnTheScoredRowsIsNotSignificant) {
    add_classifiers(40, 0);
    mark_chosen("B", store::RunOrigin::ChosenOn::evaluation_rows);
    EXPECT_EQ(std::get<2>(comparison("differences", "Accuracy (%)")), "unclear");
    EXPECT_FALSE(table("scores").rows[0][2].best);
    EXPECT_THAT(table("scores").caption, HasSubstr("checkpoints of B were chosen on the evaluation rows"));
    const auto findings = findings_of(open_source(workspace, study.name), Differences::main, {});
    EXPECT_EQ(findings.at(1).about, "selection") << "only the advice comes before it";
    EXPECT_EQ(findings.at(1).series, "B");
}

TEST_F(Significance, ALeadOverSuchACheckpointIsSignificant) {
    add_classifiers(40, 0);
    mark_chosen("A", store::RunOrigin::ChosenOn::evaluation_rows);
    mark_chosen("B", store::RunOrigin::ChosenOn::other_rows);
    EXPECT_EQ(std::get<2>(comparison("differences", "Accuracy (%)")), "higher");
}

} // namespace
} // namespace eigenscope::results
