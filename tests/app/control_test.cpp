#include "core/store/checkpoint.hpp"
#include "tests/app/command_line.hpp"

namespace eigenscope::test {
namespace {

using store::Status;

/// Provides a run that is long enough to interrupt, and checks that it ends exactly as an undisturbed one does.
class Control : public CommandLine {
protected:
    void await_step(std::size_t step) const {
        await([&] {
            return store::Workspace::exists(bench / "ws") && !workspace().run_ids().empty() &&
                   history_of(run_of("repina-mlp")).steps.size() >= step;
        });
    }

    Status status() const { return run_of("repina-mlp").status; }

    static std::vector<float> weights_in(const store::RunFolder& folder) {
        const store::CheckpointReader file(folder.checkpoint_path());
        std::vector<float> all;
        for (const auto& name : file.names()) {
            EXPECT_TRUE(name.starts_with("weights/")) << "the optimiser is dropped at the end";
            const auto shape = file.shape(name);
            const auto size = std::accumulate(shape.begin(), shape.end(), std::int64_t(1), std::multiplies());
            all.resize(all.size() + size);
            file.read(name, std::span(all).last(size));
        }
        return all;
    }

    static std::vector<std::pair<int, double>> trace_of(const store::RunFolder& folder) {
        const auto history = store::read_history(folder.events_path());
        std::vector<std::pair<int, double>> trace;
        trace.reserve(history.steps.size() + history.snapshots.size());
        for (const auto& event : history.steps) {
            trace.emplace_back(event.step, event.loss);
        }
        for (const auto& event : history.snapshots) {
            trace.emplace_back(event.step, event.diversity.cls.rankme);
        }
        return trace;
    }

    void expect_the_undisturbed_result() const {
        ASSERT_EQ(status(), Status::finished);
        succeed(run_arguments(parts.text(), "undisturbed"));
        const auto id = run_of("repina-mlp").id;
        const auto undisturbed = store::Workspace::open(bench / "undisturbed").run(id);
        EXPECT_EQ(trace_of(workspace().run(id)), trace_of(undisturbed));
        EXPECT_TRUE(weights_in(workspace().run(id)) == weights_in(undisturbed));
    }

    StudyParts parts{.training = "epochs = 16\nbatch_size = 4\nlearning_rate = 1e-3",
                     .methods = "[[method]]\nname = 'repina-mlp'\n[storage]\ncheckpoint_minutes = 0.002"};
};

TEST_F(Control, AStudyWaitsForAPausedRunAndGoesOnWhenItIsResumed) {
    const auto queue = start(parts);
    await_step(5);
    succeed({"pause", bench / "ws"});
    const auto paused = run_of("repina-mlp");
    EXPECT_EQ(paused.status, Status::paused);
    EXPECT_EQ(std::ssize(history_of(paused).steps), paused.step);
    EXPECT_FALSE(queue.poll());

    succeed({"resume", bench / "ws", paused.id.substr(0, 4)});
    EXPECT_EQ(queue.wait().status, 0);
    expect_the_undisturbed_result();
}

TEST_F(Control, AStoppedRunEndsItsStudyAndCanBeResumedWithoutIt) {
    const auto queue = start(parts);
    await_step(5);
    succeed({"stop", bench / "ws"});
    EXPECT_EQ(queue.wait().status, 0);
    EXPECT_EQ(status(), Status::stopped);

    succeed({"resume", bench / "ws"});
    await([&] { return status() == Status::finished; });
    expect_the_undisturbed_result();
}

TEST_F(Control, ARunRefusesWeightsThatChangedSinceItWasPlanned) {
    const auto queue = start(parts);
    await_step(1);
    succeed({"stop", bench / "ws"});
    queue.wait();
    bench.write("model/model.safetensors", read_file(bench / "trainer/checkpoint-20/model.safetensors"));
    EXPECT_EQ(eigenscope({"resume", bench / "ws", "--wait"}).status, 1);
    EXPECT_THAT(run_of("repina-mlp").error, testing::HasSubstr("has changed since the run was planned"));
}

} // namespace
} // namespace eigenscope::test
