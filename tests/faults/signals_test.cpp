#include "core/store/checkpoint.hpp"
#include "tests/faults/faults.hpp"

#include <csignal>

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

class Signals : public Faults {
protected:
    Process start_with_sighup(sighandler_t disposition) {
        const auto earlier = std::signal(SIGHUP, disposition);
        const auto queue = start_and_hold(parts);
        std::signal(SIGHUP, earlier);
        return queue;
    }

    /// The study's periodic checkpoints are ten minutes apart, so a checkpoint can only come from a signal.
    StudyParts parts = study_of("name = 'repina-mlp'\nepochs = 12", "");
};

TEST_F(Signals, SigtermCtrlCAndAClosedTerminalCheckpointFirst) {
    // A terminal signals its whole foreground process group.
    const std::map<std::string, std::function<void(pid_t)>> signals = {
        {"SIGTERM to the queue", [](pid_t queue) { ::kill(queue, SIGTERM); }},
        {"SIGTERM to the engine", [](pid_t queue) { ::kill(children_of(queue).at(0), SIGTERM); }},
        {"Ctrl-C", [](pid_t queue) { ::killpg(queue, SIGINT); }},
        {"a closed terminal", [](pid_t queue) { ::killpg(queue, SIGHUP); }}};
    for (int earlier_step = 0; const auto& [name, send] : signals) {
        SCOPED_TRACE(name);
        const auto queue = start_with_sighup(SIG_DFL);
        send(queue.id());
        const auto answer = finish(queue);
        EXPECT_EQ(answer.status, 1);
        EXPECT_THAT(answer.errors, HasSubstr("interrupted"));
        const auto run = run_of("repina-mlp");
        EXPECT_EQ(run.status, store::Status::interrupted);
        EXPECT_GT(run.step, std::exchange(earlier_step, run.step));
        EXPECT_EQ(run.step, std::ssize(history_of(run).steps));
        EXPECT_EQ(run.step, store::CheckpointReader(workspace().run(run.id).checkpoint_path()).mark().step);
    }
    expect_recovery(parts);
}

TEST_F(Signals, FindNoUpdateUnreadWhereLossesAreReadLateAsOnAGpu) {
    parts.task += "\nholdout_size = 16";
    parts.training += "\nkeep_best = true\ncheck_every = 7";
    const Environment late = {{"EIGENSCOPE_UPDATES_AHEAD", "3"}};
    const auto queue = start_and_hold(parts, late);
    ::kill(queue.id(), SIGTERM);
    EXPECT_EQ(finish(queue).status, 1);
    const auto run = run_of("repina-mlp");
    EXPECT_EQ(run.step, std::ssize(history_of(run).steps));
    EXPECT_EQ(run.step, store::CheckpointReader(workspace().run(run.id).checkpoint_path()).mark().step);

    EXPECT_EQ(try_run(parts, late).status, 0);
    EXPECT_EQ(differences(results_in(bench / "ws"), unbroken(parts).results), "");
    std::filesystem::remove_all(bench / "ws");
    EXPECT_THAT(try_run(parts, {{"EIGENSCOPE_UPDATES_AHEAD", "many"}}).errors, HasSubstr("a whole number from 0 to"));
}

TEST_F(Signals, UnderNohupAClosedTerminalChangesNothing) {
    const auto queue = start_with_sighup(SIG_IGN);
    ::killpg(queue.id(), SIGHUP);
    lift_fault();
    EXPECT_EQ(finish(queue).status, 0);
    EXPECT_EQ(run_of("repina-mlp").status, store::Status::finished);
}

} // namespace
} // namespace eigenscope::test
