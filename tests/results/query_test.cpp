#include "core/results/query/query.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

namespace eigenscope::results {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Cohorts : public testing::Test {
protected:
    /// Adds a run that has made `done` of its four updates, each with the same `loss`.
    store::RunFolder add_run(int seed, double loss, int done = 4, std::size_t flipped_rows = 10) {
        store::RunRecord run{{.id = std::to_string(seed), .method = "std", .seed = seed, .total_steps = 4},
                             {.status = done == 4 ? store::Status::finished : store::Status::paused}};
        store::RunFolder own = workspace.run(run.id);
        own.write(run);
        store::EventWriter events(own.events_path(), 0);
        for (int step = 1; step <= done; ++step) {
            events.append(store::StepEvent{.step = step, .loss = loss});
            events.append(store::MemorisationEvent{step, flipped_rows, 0.5});
        }
        run.files = own.list_files();
        run.provenance["finished"] = "now";
        own.write(run);
        study.runs.push_back({run.id, 0, "A"});
        workspace.write_study(study);
        return own;
    }

    QueryResult answer_to(const std::string& quantity) const {
        const Source source = open_source(workspace, study.name);
        return ask(source, groups_of(*source.contents, source.selection), {quantity});
    }

    static std::vector<std::string> labels_of(const QueryResult& answer) {
        std::vector<std::string> labels(answer.cohorts.size());
        std::ranges::transform(answer.cohorts, labels.begin(), [](const Cohort& own) { return own.key.label; });
        return labels;
    }

    test::ScratchFolder folder;
    store::Workspace workspace = store::Workspace::create(folder.path());
    store::StudyRecord study{.name = "test", .series = {"A"}, .conditions = {{.task = "mood"}}};
};

TEST_F(Cohorts, ARunThatIsStillTrainingCountsAsFarAsItHasCome) {
    add_run(1, 1, 2);
    add_run(2, 3);
    const QueryResult answer = answer_to("loss");
    ASSERT_THAT(labels_of(answer), ElementsAre("A"));
    EXPECT_EQ(answer.why_apart, "");
    const Series mean = mean_series(answer.cohorts[0]);
    EXPECT_THAT(mean.y, ElementsAre(2, 2, 3, 3));
    EXPECT_THAT(mean.runs, ElementsAre(2, 2, 1, 1));
    EXPECT_DOUBLE_EQ(mean.spread[0], std::sqrt(2));
}

TEST_F(Cohorts, ARunThatLostEventsStandsApart) {
    const auto events = add_run(1, 1).events_path();
    add_run(2, 3);
    std::filesystem::resize_file(events, std::filesystem::file_size(events) / 2);
    const QueryResult answer = answer_to("loss");
    ASSERT_THAT(labels_of(answer), ElementsAre("A, damaged", "A"));
    EXPECT_THAT(answer.why_apart, HasSubstr("damaged"));
    EXPECT_THAT(mean_series(answer.cohorts[1]).y, ElementsAre(3, 3, 3, 3));
}

TEST_F(Cohorts, OtherRowsKeepApartOnlyTheValuesThatRestOnThem) {
    add_run(1, 1);
    add_run(2, 1, 4, 20);
    add_run(3, 1);
    EXPECT_THAT(labels_of(answer_to("memorisation")), ElementsAre("A, seeds 1, 3", "A, seed 2"));
    EXPECT_THAT(labels_of(answer_to("loss")), ElementsAre("A"));
}

TEST(Quantities, EachHasItsOwnNameAndSaysHowToReadIt) {
    for (const Quantity& quantity : quantities()) {
        EXPECT_EQ(&find_quantity(quantity.name), &quantity);
        EXPECT_THAT(quantity.meaning, testing::EndsWith(".")) << quantity.name;
    }
}

} // namespace
} // namespace eigenscope::results
