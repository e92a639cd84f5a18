#include "core/launch/reporter.hpp"

#include <gmock/gmock.h>

namespace eigenscope::study {
namespace {

store::RunRecord queued_run(const std::string& id, const std::string& method, double lambda) {
    store::RunRecord run;
    run.id = id;
    run.method = method;
    run.seed = 1;
    run.status = store::Status::queued;
    run.configuration.task.name = "mood";
    run.configuration.parameters = {{"lambda", lambda}, {"noise_scale", 1e-5}};
    return run;
}

TEST(Reporting, NamesAGridPointAndSaysOnceThatARunFinished) {
    std::vector<std::string> notes;
    const Progress progress{.on_note = [&](std::string_view text) { notes.emplace_back(text); }};
    launch::Reporter reporter(progress);
    std::vector runs{queued_run("a", "da", 0.5), queued_run("b", "da", 0.25), queued_run("c", "r3f", 2)};
    reporter.update(runs, "");
    for (const auto status : {store::Status::finished, store::Status::running, store::Status::finished}) {
        runs[0].status = runs[2].status = status;
        reporter.update(runs, "");
    }
    EXPECT_THAT(
        notes, testing::ElementsAre("finished a (da on mood, lambda 0.5, seed 1)", "finished c (r3f on mood, seed 1)"));
}

TEST(Reporting, GivesACauseThatIsWrittenAfterTheRunWasSeenToEnd) {
    std::vector<std::string> notes;
    const Progress progress{.on_note = [&](std::string_view text) { notes.emplace_back(text); }};
    launch::Reporter reporter(progress);
    std::vector runs{queued_run("a", "da", 0.5)};
    reporter.update(runs, "");
    runs[0].status = store::Status::interrupted;
    for (const auto* cause : {"", "", "killed", "killed"}) {
        runs[0].error = cause;
        reporter.update(runs, "");
    }
    EXPECT_THAT(notes, testing::ElementsAre("interrupted a (da on mood, seed 1)",
                                            "interrupted a (da on mood, seed 1): killed"));
}

} // namespace
} // namespace eigenscope::study
