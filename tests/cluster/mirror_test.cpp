#include "core/store/mirror.hpp"
#include "tests/cluster/on_slurm.hpp"

#include <csignal>

namespace eigenscope::test {
namespace {

namespace fs = std::filesystem;
using store::Status;
using testing::HasSubstr;

/// Real rsync at both ends. In place of ssh, a script hands the far end's command to a shell here, as sshd would.
class Mirroring : public LongRuns {
protected:
    void SetUp() override {
        if (!find_program("rsync")) {
            GTEST_SKIP() << "rsync is not installed";
        }
        fs::permissions(bench.write("ssh", "#!/bin/sh\nshift\nexec sh -c \"$*\"\n"), fs::perms::owner_all);
    }

    CommandResult mirror() const { return eigenscope({"mirror", source, copy}); }
    store::RunRecord copied_run() const { return store::Workspace::open(copy).read_runs().at(0); }
    /// Makes the copy look as if it had been made that long ago.
    void age_copy(std::chrono::seconds age) const {
        auto mark = *store::read_mirror(copy);
        mark.copied_at -= age.count();
        store::write_mirror(copy, mark);
        age_heartbeat(copy, age);
    }
    void age_heartbeat(const fs::path& folder, std::chrono::seconds age) const {
        const auto file = folder / "runs" / only_run().id / "heartbeat.json";
        fs::last_write_time(file, fs::last_write_time(file) - age);
    }

    Variable shell{"RSYNC_RSH", '"' + (bench / "ssh").string() + '"'};
    std::string source = "login:" + (bench / "ws").string();
    fs::path copy = bench / "laptop/copy";
};

TEST_F(Mirroring, FollowsARunAndJudgesItAsOfTheCopy) {
    const auto queue = start(parts);
    await_step(5);
    signal_engine(SIGSTOP);
    ASSERT_EQ(mirror().status, 0);
    EXPECT_EQ(copied_run().status, Status::running) << "although its lock does not show in the copy";
    EXPECT_FALSE(store::read_mirror(copy)->is_stale());
    age_copy(std::chrono::hours(3));
    EXPECT_EQ(copied_run().status, Status::running) << "an old copy is no sign of a dead run";
    EXPECT_THAT(eigenscope({"runs", copy}).errors, HasSubstr("as of 3 h 00 min ago"));
    EXPECT_TRUE(store::read_mirror(copy)->is_stale());

    ::killpg(queue.id(), SIGKILL);
    queue.wait();
    await([&] { return only_run().status == Status::interrupted; });
    age_heartbeat(bench / "ws", std::chrono::minutes(3));
    ASSERT_EQ(mirror().status, 0);
    EXPECT_EQ(copied_run().status, Status::interrupted);

    const Process keeper(
        {.program = EIGENSCOPE_PROGRAM, .arguments = {"mirror", source, copy, "--every", "1"}, .log = bench / "log"});
    run(parts);
    const auto ended = std::chrono::system_clock::now();
    await([&] { return store::read_mirror(copy)->time() > ended; });
    keeper.send(SIGINT);
    keeper.wait();
    EXPECT_EQ(store::to_json_text(copied_run()), store::to_json_text(only_run()));
    EXPECT_FALSE(exists(store::Workspace::open(copy).run(only_run().id).checkpoint_path()));
    succeed({"report", copy, "--out", bench / "from the copy"});
    succeed({"report", bench / "ws", "--out", bench / "from the source"});
    std::size_t tables = 0;
    for (const auto& file : fs::recursive_directory_iterator(bench / "from the source")) {
        if (file.path().extension() == ".csv") {
            ++tables;
            EXPECT_EQ(read_file(bench / "from the copy" / relative(file.path(), bench / "from the source")),
                      read_file(file.path()));
        }
    }
    EXPECT_GT(tables, 5U);
}

TEST_F(Mirroring, ACopyIsReadOnlyAndOutlivesItsSource) {
    run({});
    ASSERT_EQ(mirror().status, 0);
    for (const auto& command :
         {Arguments{"stop", copy}, {"resume", copy}, run_arguments(parts.text(), "laptop/copy")}) {
        const auto answer = eigenscope(command);
        EXPECT_EQ(answer.status, 2);
        EXPECT_THAT(answer.errors, HasSubstr("read-only copy of login:"));
    }
    const auto figure = bench.write("laptop/copy/figures/a.json", "mine");
    bench.write("ws/figures/a.json", "theirs");
    fs::remove_all(bench / "ws/runs");
    ASSERT_EQ(mirror().status, 0);
    EXPECT_EQ(read_file(figure), "mine");

    fs::remove_all(bench / "ws");
    fs::create_directory(bench / "ws");
    EXPECT_EQ(mirror().status, 1);
    EXPECT_EQ(copied_run().status, Status::finished);
    EXPECT_THAT(eigenscope({"runs", copy}).errors, HasSubstr("The latest update failed"));
}

TEST_F(Mirroring, WritesIntoNothingButItsOwnCopy) {
    const auto refusal = [&](const std::string& from, const fs::path& to) {
        const auto answer = eigenscope({"mirror", from, to});
        EXPECT_EQ(answer.status, 2);
        return answer.errors;
    };
    EXPECT_THAT(refusal(source, copy), HasSubstr("cannot read a workspace at login:"));
    EXPECT_THAT(refusal(source + "; touch " + (bench / "made").string(), copy), HasSubstr("cannot read a workspace"));
    EXPECT_FALSE(exists(bench / "made"));
    store::Workspace::create(bench / "ws");
    store::Workspace::create(bench / "other");
    EXPECT_THAT(refusal(source, bench / "other"), HasSubstr("neither empty nor a copy"));
    EXPECT_THAT(refusal(bench / "ws", bench / "ws/copy"), HasSubstr("one inside the other"));
    ASSERT_EQ(mirror().status, 0);
    EXPECT_THAT(refusal(bench / "other", copy), HasSubstr("is a copy of login:"));
}

} // namespace
} // namespace eigenscope::test
