#include "core/results/figures/draw.hpp"
#include "core/results/query/tidy_values.hpp"
#include "core/results/runs/run_details.hpp"
#include "core/results/runs/run_list.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

namespace eigenscope::results {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;

class RetentionCurves : public testing::Test {
protected:
    /// Adds a run of four updates. `scores` are those of the general set at the steps 0, 2 and 4, as far as it has
    /// come.
    void add_run(int seed, const std::vector<double>& scores) {
        const bool finished = scores.size() == 3;
        store::RunRecord run{{.id = std::to_string(seed), .method = "std", .seed = seed, .total_steps = 4},
                             {.status = finished ? store::Status::finished : store::Status::paused}};
        run.configuration.task.metric = "accuracy";
        const store::RunFolder own = workspace.run(run.id);
        own.write(run);
        store::EventWriter events(own.events_path(), 0);
        for (int step = 0; const double score : scores) {
            run.configuration.task.retention["general"] = {
                .kind = "retrieval", .metric = "ndcg_10", .eval = {.rows = {.count = 30}}};
            events.append(
                store::RetentionEvent{step, "general", {{"ndcg_10", score}, {"neighbours_kept", 1 - step / 8.0}}});
            step += 2;
        }
        if (finished) {
            run.evaluated[{"retention", "", "general", 0, "ndcg_10"}] = scores.front();
            run.evaluated[{"retention", "", "general", store::last_step, "ndcg_10"}] = scores.back();
        }
        own.write(run);
        study.runs.push_back({run.id, 0, "A"});
        workspace.write_study(study);
    }

    Source source() const { return open_source(workspace, study.name); }

    test::ScratchFolder folder;
    store::Workspace workspace = store::Workspace::create(folder.path());
    store::StudyRecord study{.name = "test", .series = {"A"}, .conditions = {{.task = "mood", .metric = "accuracy"}}};
};

TEST_F(RetentionCurves, AverageSeedsAsFarAsTheyHaveComeBesideThePretrainedLevel) {
    add_run(1, {0.75, 0.5, 0.25});
    add_run(2, {0.75, 0.625});
    const Panel panel = draw_panel(source(), {.quantity = "retention"}, {}, {});
    EXPECT_EQ(panel.y.label, "nDCG@10 on the general set (%)");
    ASSERT_EQ(panel.series.size(), 2U);
    EXPECT_THAT(panel.series[0].x, ElementsAre(0, 2, 4));
    EXPECT_THAT(panel.series[0].y, ElementsAre(75, 56.25, 25));
    EXPECT_EQ(panel.series[1].key, pretrained_key());
    EXPECT_THAT(panel.series[1].y, ElementsAre(75, 75));
    EXPECT_THAT(draw_panel(source(), {.quantity = "neighbours_kept"}, {}, {}).series.at(0).y,
                ElementsAre(DoubleEq(100), DoubleEq(75), DoubleEq(50)));
}

TEST_F(RetentionCurves, ReachTheValuesTheListAndTheDetails) {
    add_run(1, {0.75, 0.5, 0.25});
    add_run(2, {0.75, 0.625});
    std::string csv;
    write_values(source(), {{{"name", {"retention_ndcg_10"}}}}, [&](std::string_view part) { csv += part; }, {});
    EXPECT_EQ(std::ranges::count(csv, '\n'), 1 + 3 + 2) << csv;
    EXPECT_THAT(csv, HasSubstr("std,2,2,general,,,retention_ndcg_10,0.625,30\n"));

    EXPECT_THAT(listing_text(list_runs(workspace, {})), HasSubstr("general 75.0 → 25.0"));
    const Source opened = source();
    const auto details = run_details({opened.member("1")});
    const auto found = std::ranges::find(details, "general ndcg_10", &Detail::name);
    ASSERT_NE(found, details.end());
    EXPECT_THAT(found->values, ElementsAre("75.00 → 25.00"));
}

TEST_F(RetentionCurves, SayWhenRetentionWasNotMeasured) {
    add_run(1, {});
    EXPECT_EQ(draw_panel(source(), {.quantity = "retention"}, {}, {}).message,
              "Retention was not measured for these runs.");
}

} // namespace
} // namespace eigenscope::results
