#include "core/base/strings.hpp"
#include "tests/cluster/on_slurm.hpp"

#include <csignal>
#include <set>

namespace eigenscope::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

using Slurm = OnSlurm;

TEST_F(Slurm, AStudyOfChoicesHelpersAndAddedSeedsCompletesWithNobodyLoggedIn) {
    EXPECT_THAT(slurm->listening_addresses(), ElementsAre("0100007F", "0100007F")) << "127.0.0.1 only";
    parts = {.top = "seeds = [1, 2]\nselect_seeds = [1]\nsuccessful_seeds = 2\nmax_seeds = 3",
             .task = "train_size = 120",
             .methods = "[[method]]\nname = 'repina-i'\nlambda = [0.01, 0.1]\n"
                        "[[method]]\nname = 'poe'\nlearning_rate = 1e-9\n[bias]\nrows = 48\n"
                        "[storage]\nweights = 'chosen'"};
    submit();
    await_empty_queue();

    const auto study = *workspace().read_study("test");
    EXPECT_THAT(study.choices, SizeIs(1));
    std::multiset<std::string> methods;
    for (const auto& run : workspace().read_runs()) {
        methods.insert(run.method);
    }
    // One series has two trials and the winner's second seed. The other has two seeds that fail and one that is added.
    EXPECT_GE(methods.count("repina-i"), 3U);
    EXPECT_EQ(methods.count("poe"), 3U);
    EXPECT_EQ(methods.count("bias-only"), 1U);
    EXPECT_THAT(tasks(), SizeIs(methods.size())) << "one job a run";
    expect_the_local_results();
    const auto local = store::Workspace::open(bench / "local");
    for (const auto& id : local.run_ids()) {
        EXPECT_EQ(exists(workspace().run(id).checkpoint_path()), exists(local.run(id).checkpoint_path()));
    }
}

TEST_F(Slurm, ArraysFitTheClusterAndAreSubmittedOnce) {
    parts.top = "seeds = [1, 2, 3, 4, 5, 6, 7]\n[slurm]\npartition = 'main'\nmemory = '300M'";
    const Arguments options = {
        "--partition",   "shut", "--time", "1:30:00", "--cpus", "2", "--gpus", "1", "--sbatch=--comment=a; b",
        "--concurrency", "2"};
    const auto first = attend(options);
    const auto second = attend(options);
    await([&] { return std::ranges::count(split(read_file(bench / "queue.log"), ' '), "back:") == 2; });
    EXPECT_THAT(read_file(bench / "queue.log"), HasSubstr("back: PartitionDown"));
    first.send(SIGKILL);
    second.send(SIGINT);
    first.wait();
    EXPECT_EQ(second.wait().status, 1);
    EXPECT_THAT(read_file(bench / "queue.log"), HasSubstr("the submitted jobs go on"));
    const Variable filter("SQUEUE_PARTITION", "main");
    submit(options);

    EXPECT_THAT(tasks(), testing::UnorderedElementsAre("1_0", "1_1", "1_2", "2_0", "2_1", "2_2", "3_0"));
    EXPECT_THAT(slurm->jobs("JobID"), SizeIs(8)) << "and one follow-up";
    EXPECT_THAT(slurm->ask("squeue", {"-h", "-j", "2", "-o", "%K|%P|%l|%c|%m|%b|%k|%E"}),
                ElementsAre(testing::MatchesRegex(
                    R"(0-2%2\|shut\|1:30:00\|2\|300M\|gres.gpu:1\|a; b\|afterany:1_\*\(unfulfilled\))")));
    EXPECT_THAT(statuses(), Each("queued"));

    const auto locally = eigenscope(run_arguments(parts.text()));
    EXPECT_EQ(locally.status, 2);
    EXPECT_THAT(locally.errors, HasSubstr("has 7 jobs on Slurm"));

    succeed({"stop", bench / "ws", workspace().run_ids().front()});
    EXPECT_THAT(slurm->jobs("JobID"), SizeIs(7));
    succeed({"stop", bench / "ws"});
    EXPECT_THAT(slurm->jobs("JobID"), IsEmpty());
    EXPECT_THAT(statuses(), Each("stopped"));
}

TEST_F(Slurm, ALimitOnQueuedJobsIsKept) {
    parts = {.top = "seeds = [1, 2, 3]\non = 'slurm'\n[slurm]\npartition = 'shut'\nmax_submitted = 4"};
    submit();
    submit();
    EXPECT_THAT(tasks(), SizeIs(2));
    open_shut_partition();
    await_empty_queue();
    EXPECT_THAT(statuses(), ElementsAre("finished", "finished", "finished"));
    EXPECT_THAT(tasks(), SizeIs(3));
}

TEST_F(Slurm, PauseCheckpointsAndResumeSubmitsAgain) {
    const auto command = attend();
    await_step(5);
    succeed({"pause", bench / "ws"});
    await_empty_queue();
    EXPECT_THAT(statuses(), ElementsAre("paused"));
    EXPECT_FALSE(command.poll());

    succeed({"resume", bench / "ws", "--wait"});
    EXPECT_EQ(command.wait().status, 0);
    EXPECT_THAT(read_file(bench / "queue.log"), HasSubstr("STD++ |")) << "the table, as after a local study";
    EXPECT_THAT(tasks(), SizeIs(2));
    await_empty_queue();
    expect_the_local_results();
}

TEST_F(Slurm, NoNameReachesAShellOrAPattern) {
    const std::string name = "-a %j $(touch made) `touch made`;'\",|";
    auto text = StudyParts().text();
    text.replace(0, text.find('\n'), "name = '''" + name + "'''");
    auto arguments = run_arguments(text, name);
    arguments.insert(arguments.end(), {"--on", "slurm"});
    succeed(arguments);
    EXPECT_EQ(store::Workspace::open(bench / name).read_runs().at(0).status, store::Status::finished);
    EXPECT_FALSE(std::filesystem::is_empty(bench / name / "slurm/logs"));
    for (const auto& entry : std::filesystem::recursive_directory_iterator(bench.path())) {
        EXPECT_NE(entry.path().filename(), "made");
    }
}

} // namespace
} // namespace eigenscope::test
