#include "core/results/runs/time_left.hpp"

#include <gmock/gmock.h>

namespace eigenscope::results {
namespace {

TEST(TimeLeft, CoversTheQueueAtThePaceSoFar) {
    Contents contents;
    store::StudyRecord study;
    const auto add = [&](const store::RunState& state) {
        const std::string id = study.runs.emplace_back(std::to_string(study.runs.size())).id;
        contents.runs[id].record = std::make_shared<store::RunRecord>(store::RunPlan{.total_steps = 100}, state);
    };
    add({.status = store::Status::queued});
    add({.status = store::Status::stopped});
    EXPECT_EQ(seconds_left(contents, study), std::nullopt);
    add({.status = store::Status::running, .step = 60, .seconds_left = 20});
    EXPECT_EQ(seconds_left(contents, study), 70);

    contents.runs["1"].record = std::make_shared<store::RunRecord>(
        store::RunPlan{.total_steps = 100}, store::RunState{.status = store::Status::finished},
        store::RunOutcome{.training_seconds = 50},
        store::RunProvenance{
            .provenance = {{"started", "2026-01-31T23:59:00Z"}, {"finished", "2026-02-01T00:01:00Z"}}});
    EXPECT_EQ(seconds_left(contents, study), 140);
}

} // namespace
} // namespace eigenscope::results
