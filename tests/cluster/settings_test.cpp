#include "core/launch/slurm/ending.hpp"
#include "core/study/file/slurm_settings.hpp"
#include "tests/cluster/on_slurm.hpp"

namespace eigenscope::test {
namespace {

using namespace launch::slurm;
using study::resource_arguments;
using study::seconds_of;
using testing::HasSubstr;

TEST(SlurmSettings, TimeLimitsReadAsInSbatchsManual) {
    for (const auto& [time, seconds] : std::map<std::string, int>{
             {"90", 5400}, {"1:30", 90}, {"2:00:05", 7205}, {"1-2", 93600}, {"1-0:30", 88200}, {"2-1:1:1", 176461}}) {
        EXPECT_EQ(seconds_of(time), seconds) << time;
    }
    for (const char* time : {"2h", "1:2:3:4", "1-1:2:3:4", "-5", "1-", "1:", "1.5"}) {
        EXPECT_THAT(input_error_of([&] { seconds_of(time); }), HasSubstr("no time limit")) << time;
    }
}

TEST(SlurmSettings, AShortJobIsWarnedLateEnoughToTrain) {
    EXPECT_EQ(resource_arguments({.time = "4"}).back(), "--signal=B:USR1@60");
    EXPECT_EQ(resource_arguments({.time = "4:00:00"}).back(), "--signal=B:USR1@120");
}

TEST(SlurmEnding, TimeLimitsWithNoHeadwayEndInAnErrorRatherThanALoop) {
    store::RunRecord run;
    const auto time_out = [&](int reached) {
        run.status = store::Status::interrupted;
        apply_ending(run, "7_0", {EndReason::timed_out}, reached);
        return run.status;
    };
    for (const int reached : {0, 0, 10, 20, 30, 40, 39, 40}) {
        EXPECT_EQ(time_out(reached), store::Status::queued);
    }
    EXPECT_EQ(time_out(40), store::Status::error);
    EXPECT_THAT(run.error, HasSubstr("raise `time`"));
}

TEST(SlurmEnding, OnlyAJobsLatestStartCounts) {
    const ScratchFolder folder;
    const auto reason_in = [&](const std::string& text) { return ending_of("", folder.write("log", text)).reason; };
    const auto began = fmt::format("{} on a\n", job_began);
    const auto pre_empted = began + "slurmstepd: error: *** JOB 1 ON a CANCELLED AT 0:00 DUE TO PREEMPTION ***\n";
    EXPECT_EQ(reason_in(pre_empted + began), EndReason::unknown);
    EXPECT_EQ(reason_in(pre_empted + began + std::string(job_done)), EndReason::done);
    EXPECT_EQ(ending_of("FAILED", folder.write("log", began + "Training\n")).reason, EndReason::unknown);
    EXPECT_EQ(reason_in("job.sh: 3: exec: eigenscope: not found\n"), EndReason::failed);
}

class WithoutSlurm : public CommandLine {
protected:
    Variable path{"PATH", bench / "nothing"};
    Variable configuration{"SLURM_CONF", bench / "none.conf"};
};

TEST_F(WithoutSlurm, BadSettingsAreNamedBeforeAnythingIsMade) {
    for (const auto& [top, words] :
         std::map<std::string, std::string>{{"on = 'slurm'", "no scontrol on the PATH"},
                                            {"on = 'slrum'", "did you mean 'slurm'"},
                                            {"[slurm]\npartiton = 'a'", "did you mean 'partition'"},
                                            {"[slurm]\ngpus = 'a100'", "neither a count"},
                                            {"[slurm]\nconcurrency = 0", "concurrency = 0 is out of range"},
                                            {"[slurm]\ntime = 1\ncheckpoint_seconds = 60", "no time to train"},
                                            {"[slurm]\noptions = ['--account', 'mine']", "one long option"},
                                            {"[slurm]\noptions = '--wrap=true'", "leave it out"}}) {
        const auto answer = eigenscope(run_arguments(StudyParts{.top = top}.text()));
        EXPECT_EQ(answer.status, 2) << top;
        EXPECT_THAT(answer.errors, HasSubstr(words));
    }
    auto arguments = run_arguments(StudyParts().text());
    arguments.insert(arguments.end(), {"--gpus", "1"});
    EXPECT_THAT(eigenscope(arguments).errors, HasSubstr("need --on slurm"));
    EXPECT_FALSE(exists(bench / "ws"));
}

} // namespace
} // namespace eigenscope::test
