#include "core/launch/slurm/ending.hpp"
#include "core/store/batch.hpp"
#include "core/store/checkpoint.hpp"
#include "tests/cluster/on_slurm.hpp"

#include <csignal>

namespace eigenscope::test {
namespace {

using launch::slurm::ending_of;
using launch::slurm::EndReason;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

class Mishaps : public OnSlurm {
protected:
    /// Holds the engine in mid-run through `mishap`, until its job has been told to checkpoint.
    void strike(const std::function<void()>& mishap) {
        await_step(struck_at + 5);
        signal_engine(SIGSTOP);
        log = job_log();
        const auto logged = read_file(log).size();
        mishap();
        await([&] { return read_file(log).find("checkpointing", logged) != std::string::npos; });
        // Slurm sends SIGCONT itself before it ends a job.
        if (read_file(log).find("time limit is near") != std::string::npos) {
            signal_engine(SIGCONT);
        }
        await([&] { return only_run().status != store::Status::running; });
        const auto run = only_run();
        EXPECT_LT(run.step, run.total_steps);
        EXPECT_EQ(store::CheckpointReader(workspace().run(run.id).checkpoint_path()).mark().step, run.step);
        struck_at = run.step;
    }

    void pre_empt() const {
        slurm->ask("sbatch", {"--partition=urgent", "--exclusive", "--output=/dev/null", "--wrap=sleep 1"});
    }

    std::filesystem::path log;
    int struck_at = 0;
};

TEST_F(Mishaps, AJobCheckpointsAndIsRequeuedWhenPreEmptedAndNearItsTimeLimit) {
    parts.top = "seeds = [1]\n[slurm]\ncheckpoint_seconds = 119";
    submit();
    strike([&] { pre_empt(); });
    await([&] { return only_run().status == store::Status::queued; });
    // Slurm looks at time limits every 30 s, and then warns at once.
    strike([&] { slurm->ask("scontrol", {"update", "JobId=1_0", "TimeLimit=2"}); });
    EXPECT_THAT(read_file(log), HasSubstr("The time limit is near"));
    await_empty_queue();
    EXPECT_GE(std::stoi(only_run().provenance["slurm_restarts"]), 2);
    EXPECT_THAT(tasks(), SizeIs(1));
    expect_the_local_results();
}

TEST_F(Mishaps, ARunWhoseJobPreEmptionEndsIsSubmittedAgain) {
    submit({"--partition", "spot"});
    strike([&] { pre_empt(); });
    await_empty_queue();
    EXPECT_EQ(ending_of("", log).reason, EndReason::displaced) << "as told once Slurm has forgotten the job";
    EXPECT_THAT(tasks(), SizeIs(2));
    expect_the_local_results();
}

TEST_F(Mishaps, ScancelCheckpointsARunningJobAndStopsIt) {
    const auto command = attend();
    strike([&] { slurm->ask("scancel", {only_run().provenance["slurm_job"]}); });
    EXPECT_EQ(command.wait().status, 0);
    EXPECT_THAT(statuses(), ElementsAre("stopped"));
    EXPECT_EQ(only_run().error, "its Slurm job 1_0 was cancelled");
    EXPECT_EQ(ending_of("", log).reason, EndReason::cancelled);
    EXPECT_THAT(tasks(), SizeIs(1));
}

TEST_F(Mishaps, ScancelStopsRunsThatNeverStarted) {
    parts.top = "seeds = [1, 2, 3, 4]";
    submit({"--partition", "shut", "--max-submitted", "5"});
    slurm->ask("scancel", {"1_1"});
    EXPECT_THAT(statuses(), testing::UnorderedElementsAre("stopped", "queued", "queued", "queued"));
    slurm->ask("scancel", {"--me"});
    EXPECT_THAT(statuses(), Each("stopped")) << "the one that was not submitted yet too";
    succeed({"resume", bench / "ws"});
    EXPECT_THAT(statuses(), Each("queued"));
    EXPECT_THAT(slurm->jobs("JobID"), SizeIs(4));
}

TEST_F(Mishaps, AKilledEngineInterruptsItsRunAndTheCommandSaysSo) {
    const auto command = attend();
    await_step(5);
    signal_engine(SIGKILL);
    EXPECT_EQ(command.wait().status, 1);
    EXPECT_THAT(statuses(), ElementsAre("interrupted"));
    EXPECT_THAT(read_file(bench / "queue.log"), HasSubstr("killed, perhaps for lack of memory"));
}

TEST_F(Mishaps, AJobThatDiesBeforeItStartsIsAnError) {
    parts.methods = "[[method]]\nname = 'poe'\n[bias]\nrows = 48";
    submit({"--partition", "shut"});
    // This imitates compute nodes that do not see the workspace.
    std::filesystem::remove(bench / "ws/slurm/logs");
    bench.write("ws/slurm/logs", "");
    open_shut_partition();
    await_empty_queue();
    EXPECT_THAT(statuses(), ElementsAre("error", "error"));
    EXPECT_THAT(run_of("bias-only").error, HasSubstr("do the compute nodes see the workspace?"));
}

TEST_F(Mishaps, AGpuThatTheEngineCannotUseIsNotHeldIdle) {
    const auto answer = eigenscope(submission({"--gpus", "1"}));
    if (only_run().provenance["device"].starts_with("cuda")) {
        GTEST_SKIP() << "this machine has a real GPU";
    }
    EXPECT_EQ(answer.status, 1);
    EXPECT_THAT(statuses(), ElementsAre("error"));
    EXPECT_THAT(answer.errors, HasSubstr("LibTorch's CUDA build"));
}

TEST_F(Mishaps, ARefusalOfSbatchIsBadInputAndLeavesNothingQueued) {
    const auto answer = eigenscope(submission({"--partition", "nowhere"}));
    EXPECT_EQ(answer.status, 2);
    EXPECT_THAT(answer.errors, HasSubstr("invalid partition specified: nowhere"));
    EXPECT_THAT(statuses(), ElementsAre("interrupted"));
    submit({"--partition", "shut"});
    EXPECT_THAT(statuses(), ElementsAre("queued"));
    EXPECT_THAT(tasks(), SizeIs(1));
}

TEST_F(Mishaps, ChangedDataKeepsAFollowUpFromPlanningOtherRuns) {
    parts = {.top = "seeds = [1, 2]"};
    submit({"--partition", "shut", "--max-submitted", "3"});
    bench.write("train.tsv", read_file(bench / "eval.tsv"));
    open_shut_partition();
    await_empty_queue();
    EXPECT_THAT(eigenscope({"runs", bench / "ws"}).errors, HasSubstr("have changed since it was submitted"));
    EXPECT_THAT(statuses(), testing::UnorderedElementsAre("finished", "interrupted"));
}

TEST_F(Mishaps, StopBetweenStagesCancelsTheFollowUp) {
    parts = {};
    submit({"--partition", "shut"});
    slurm->ask("scontrol", {"hold", "2"});
    open_shut_partition();
    await([&] { return only_run().status == store::Status::finished && slurm->jobs("JobID").size() == 1; });
    EXPECT_THAT(eigenscope({"stop", bench / "ws"}).errors, HasSubstr("Cancelled the job that was to carry 'test' on"));
    EXPECT_THAT(slurm->jobs("JobID"), SizeIs(0));
}

TEST_F(Mishaps, ASilentControllerIsNotTakenForLostJobs) {
    parts = {};
    const auto command = attend({"--partition", "shut"});
    const auto has_said = [&](const char* words) {
        return read_file(bench / "queue.log").find(words) != std::string::npos;
    };
    await([&] { return has_said("PartitionDown"); });
    slurm->stop_controller();
    // Run the follow-up job's command directly, since no job can start now.
    const auto batches = store::SlurmFolder(workspace()).read_batches();
    const Process follow_up(
        {.program = EIGENSCOPE_PROGRAM,
         .arguments = {"job", bench / "ws", std::ranges::find_if(batches, &store::Batch::is_follow_up)->name},
         .log = bench / "follow-up.log"});
    await([&] {
        return has_said("does not answer") &&
               read_file(bench / "follow-up.log").find("does not answer") != std::string::npos;
    });
    EXPECT_EQ(only_run().status, store::Status::queued);
    slurm->start_controller();
    EXPECT_EQ(follow_up.wait().status, 0);
    open_shut_partition();
    EXPECT_EQ(command.wait().status, 0);
    EXPECT_THAT(tasks(), SizeIs(1));
}

} // namespace
} // namespace eigenscope::test
