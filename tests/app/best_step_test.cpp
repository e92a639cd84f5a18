// Early stopping, and keeping the best step.

#include "core/results/figures/draw.hpp"
#include "core/store/snapshot.hpp"
#include "tests/app/command_line.hpp"
#include "tests/support/task_cases.hpp"

#include <csignal>

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

class BestSteps : public CommandLine {
protected:
    /// The study is scored by an error, which changes at every check as the accuracy on few rows would not.
    static std::string study(const std::string& training, const std::string& top = {}, const std::string& task = {}) {
        return fmt::format("model = 'model'\n{}\n{}[training]\nlearning_rate = 3e-2\nprecision = "
                           "'fp32'\n{}\n[[method]]\nname = 'std'\n"
                           "[storage]\ncheckpoint_minutes = 0.002\n",
                           top, task_of_kind("regression", "metric = 'mse'\nholdout_size = 32\n" + task), training);
    }

    store::EvaluationEvent least_error(const store::RunRecord& run) const {
        return std::ranges::min(history_of(run).holdout_checks, {},
                                [](const auto& check) { return check.scores.at("mse"); });
    }
};

TEST_F(BestSteps, PatienceEndsARunWhoseKeptWeightsAreThoseOfItsBestCheck) {
    const std::string training = "epochs = 10\npatience = 3\ncheck_every = 3";
    succeed(run_arguments(study(training, "seeds = [1, 2]")));
    for (const auto& run : workspace().read_runs()) {
        const auto best = least_error(run);
        EXPECT_EQ(run.best_step, best.step);
        EXPECT_EQ(run.total_steps, best.step);
        EXPECT_EQ(run.last_trained_step, best.step + 9);
        EXPECT_EQ(history_of(run).steps.size(), best.step + 9U);
        EXPECT_NEAR(run.score("holdout", "mse"), best.scores.at("mse"), 1e-6);
        EXPECT_THAT(workspace().run(run.id).damage(run), testing::IsEmpty());
    }

    const auto source = results::open_source(workspace(), "study");
    for (const auto* quantity : {"task_loss", "score", "rankme"}) {
        const auto panel = results::draw_curve(source, {.quantity = quantity}, {});
        ASSERT_EQ(panel.stops.size(), 2U);
        EXPECT_TRUE(panel.stops[0].is_best);
        EXPECT_EQ(panel.stops[0].x,
                  source.record(results::groups_of(*source.contents, source.selection)[0].runs[0]).best_step);
        EXPECT_EQ(panel.why_apart, "") << "the seeds share a curve";
    }
    const auto scores = succeed({"values", bench / "ws", "--name", "mse", "--split", "eval", "--step", "last"});
    for (const auto& run : workspace().read_runs()) {
        EXPECT_THAT(scores, HasSubstr(fmt::format(",mse,{},40\n", run.score("eval", "mse"))));
    }
    succeed({"report", bench / "ws", "--out", bench / "report"});

    const auto again = eigenscope(run_arguments(study(training, "seeds = [1, 2]")));
    EXPECT_THAT(again.errors, testing::Not(HasSubstr("--redo")));

    // A split that is added later is scored with the same weights.
    const auto before = workspace().read_runs().front();
    succeed(run_arguments(study(
        training, "seeds = [1, 2]",
        fmt::format("[task.splits.again]\npath = '{}/regression-eval.txt'", reference_folder("task_kinds").string()))));
    const auto after = workspace().read_run(before.id);
    EXPECT_EQ(after.total_steps, before.total_steps);
    EXPECT_EQ(after.score("again", "mse"), before.score("eval", "mse"));
}

TEST_F(BestSteps, AKilledRunStillEndsAtItsBestStep) {
    const auto text = study("epochs = 12\nbatch_size = 2\nkeep_best = true");
    succeed(run_arguments(text, "undisturbed"));
    const auto whole = store::Workspace::open(bench / "undisturbed").read_runs().front();
    ASSERT_EQ(whole.last_trained_step, 768);

    const Process queue(
        {.program = EIGENSCOPE_PROGRAM, .arguments = run_arguments(text), .log = bench / "log", .detached = true});
    const auto reached = static_cast<std::size_t>(std::min(whole.best_step + 20, 700));
    await([&] {
        return store::Workspace::exists(bench / "ws") && !workspace().run_ids().empty() &&
               history_of(whole).steps.size() >= reached;
    });
    ::kill(-queue.id(), SIGKILL);
    queue.wait();
    await([&] { return run_of("std").status != store::Status::running; });
    succeed(run_arguments(text));
    EXPECT_EQ(run_of("std").best_step, whole.best_step);
    EXPECT_EQ(run_of("std").scores, whole.scores);
}

TEST_F(BestSteps, OnlyHeldOutRowsMayDecide) {
    const auto answer = eigenscope(run_arguments(StudyParts{.training = "patience = 2"}.text()));
    EXPECT_EQ(answer.status, 2);
    EXPECT_THAT(answer.errors, HasSubstr("holdout_size = 16"));
    for (const auto* metric : {"accuracy", "mcc"}) {
        run({.task = fmt::format("holdout_size = 16\nmetric = '{}'", metric),
             .training = "epochs = 1\nkeep_best = true"});
    }
    EXPECT_EQ(workspace().run_ids().size(), 2U) << "the metric decides the weights, and so is part of the id";
}

} // namespace
} // namespace eigenscope::test
