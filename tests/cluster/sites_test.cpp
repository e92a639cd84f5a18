// Policies that real clusters have.
#include "core/launch/slurm/reasons.hpp"
#include "tests/cluster/on_slurm.hpp"

namespace eigenscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using Sites = OnSlurm;

TEST_F(Sites, JobsFindTheCacheWhereNoVariableIsExported) {
    const std::string commit(40, 'a');
    bench.write("cache/models--owner--tiny/refs/main", commit);
    std::filesystem::create_directories(bench / "cache/models--owner--tiny/snapshots");
    std::filesystem::rename(bench / "model", bench / "cache/models--owner--tiny/snapshots" / commit);
    const Variable cache("HF_HUB_CACHE", bench / "cache");
    const Variable offline("HF_HUB_OFFLINE", "1");
    const Variable nothing("SBATCH_EXPORT", "NONE");
    // The second run is left to a follow-up job, which must find the model.
    auto study = StudyParts{.top = "seeds = [1, 2]\non = 'slurm'\n[slurm]\nmax_submitted = 3"}.text();
    auto arguments = run_arguments(study.replace(study.find("'model'"), 7, "'owner/tiny'"));
    arguments.emplace_back("--no-wait");
    succeed(arguments);
    await_empty_queue();
    EXPECT_THAT(statuses(), ElementsAre("finished", "finished"));
}

TEST_F(Sites, AJobThatCanNeverStartIsReported) {
    parts = {};
    slurm->ask("scontrol", {"update", "PartitionName=main", "MaxTime=5"});
    const auto refusal = eigenscope(submission({"--time", "10"}));
    EXPECT_EQ(refusal.status, 2);
    EXPECT_THAT(refusal.errors, testing::ContainsRegex(R"(\(Partition(TimeLimit|Config)\): .*(lower|change) time)"));
    EXPECT_THAT(eigenscope({"runs", bench / "ws"}).errors, HasSubstr("never start job 1"));
    succeed({"stop", bench / "ws"});
    succeed(submission({"--time", "5"}));
    EXPECT_THAT(statuses(), ElementsAre("finished"));
}

TEST(PendingReasons, OnlyThoseThatWaitingCannotClearAreFinal) {
    const auto is_final = [](const char* reason, const char* partition = "gpu") {
        return !launch::slurm::why_never({.state = "PENDING", .reason = reason, .partition = partition}).empty();
    };
    for (const char* reason :
         {"QOSMinGRES", "QOSMinCpuNotSatisfied", "QOSMaxWallDurationPerJobLimit", "AssocMaxGRESPerJob",
          "QOSMaxMemoryPerNode", "PartitionConfig", "BadConstraints", "InvalidAccount", "DependencyNeverSatisfied",
          "launch failed requeued held", "JobHeldAdmin"}) {
        EXPECT_TRUE(is_final(reason)) << reason;
    }
    for (const char* reason :
         {"Priority", "Resources", "Dependency", "QOSMaxGRESPerUser", "QOSMaxJobsPerUserLimit", "AssocGrpGRES",
          "PartitionDown", "ReqNodeNotAvail, Reserved for maintenance", "JobHeldUser"}) {
        EXPECT_FALSE(is_final(reason)) << reason;
    }
    EXPECT_FALSE(is_final("PartitionTimeLimit", "short,long"));
}

/// A cluster whose partition accepts a job without a GPU, and never starts it.
class GpuOnlySite : public OnSlurm {
protected:
    void SetUp() override {
        if (!PrivateSlurm::can_keep_accounts()) {
            GTEST_SKIP() << "Slurm's accounting is not installed: Debian's slurmdbd and mariadb-{server,client}-core";
        }
        slurm = std::make_unique<PrivateSlurm>(true);
        parts = {};
    }
};

TEST_F(GpuOnlySite, TheFollowUpAsksForAGpuTooAndStarts) {
    EXPECT_THAT(slurm->listening_addresses(), testing::Each("0100007F")) << "127.0.0.1 only";
    submit({"--gpus", "1"});
    await_empty_queue();
    EXPECT_THAT(slurm->ask("squeue", {"-h", "--states=all", "-j", "2", "-o", "%b %T"}),
                ElementsAre(testing::EndsWith("gpu:1 COMPLETED")));
}

TEST_F(GpuOnlySite, RunsWithoutAGpuAreReported) {
    const auto refusal = eigenscope(submission());
    EXPECT_EQ(refusal.status, 2);
    EXPECT_THAT(refusal.errors, HasSubstr("(QOSMinGRES): its QOS demands more of each job, usually a GPU"));
}

} // namespace
} // namespace eigenscope::test
