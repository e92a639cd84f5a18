#include "core/store/control.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

namespace eigenscope::store {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Workspaces : public testing::Test {
protected:
    RunFolder add_run(const std::string& id, Status status, const std::string& host = host_name()) const {
        workspace.run(id).write(
            {{.id = id, .method = "std"}, {.status = status}, {}, {.provenance = {{"host", host}}}});
        return workspace.run(id);
    }

    test::ScratchFolder folder;
    Workspace workspace = Workspace::create(folder.path());
};

TEST_F(Workspaces, ARunIsRunningOnlyWhileItsLockIsHeld) {
    const auto run = add_run("a", Status::running);
    run.beat({.step = 12, .seconds_left = 30});
    {
        const auto lock = run.try_lock();
        EXPECT_FALSE(run.try_lock());
        EXPECT_EQ(run.read().status, Status::running);
        EXPECT_EQ(run.read().seconds_left, 30);
    }
    EXPECT_EQ(run.read().status, Status::interrupted);
    EXPECT_EQ(run.read().step, 12);
}

TEST_F(Workspaces, ARunInUseKeepsTheOthersFromBeingDeleted) {
    const auto free = add_run("a", Status::finished);
    const auto lock = add_run("b", Status::finished).try_lock();
    EXPECT_THROW(delete_runs(workspace, {"a", "b"}), InputError);
    EXPECT_TRUE(free.exists());
}

TEST_F(Workspaces, ARunOnAnotherHostIsRunningWhileItsHeartbeatIsFresh) {
    const auto run = add_run("a", Status::running, "elsewhere");
    run.beat({});
    EXPECT_EQ(run.read().status, Status::running);
    std::filesystem::last_write_time(run.path() / "heartbeat.json",
                                     std::filesystem::file_time_type::clock::now() - std::chrono::minutes(5));
    EXPECT_EQ(run.read().status, Status::interrupted);
}

TEST_F(Workspaces, SettingsKeepTheirTypes) {
    RunRecord run{{.id = "a", .method = "std"}};
    run.configuration.training = {{"a", 1}, {"b", 1.0}, {"c", true}, {"d", "1"}, {"e", {}}};
    workspace.run("a").write(run);
    EXPECT_EQ(workspace.read_run("a").configuration.training, run.configuration.training);
}

TEST_F(Workspaces, ADamagedRunHarmsNoOther) {
    add_run("a", Status::finished);
    folder.write("runs/b/run.json", R"({"format_version": 1, "id": )");
    folder.write("runs/c/run.json", R"({"format_version": 99})");
    const auto runs = workspace.read_runs();
    ASSERT_EQ(runs.size(), 3U);
    EXPECT_EQ(runs[0].status, Status::finished);
    EXPECT_THAT(runs[1].error, HasSubstr("b/run.json is damaged"));
    EXPECT_THAT(runs[2].error, HasSubstr("format version 99"));
}

TEST_F(Workspaces, ControlsChangeOnlyRunsThatAllowIt) {
    add_run("a", Status::queued);
    add_run("b", Status::finished);
    add_run("c", Status::error);
    folder.write("runs/b2/run.json", "damaged");
    EXPECT_THAT(halt_runs(workspace, workspace.run_ids(), Status::paused, {}), ElementsAre("a"));
    EXPECT_EQ(workspace.read_run("a").status, Status::paused);
    EXPECT_THAT(requeue_runs(workspace, workspace.run_ids()), ElementsAre("a", "c"));
    EXPECT_EQ(workspace.read_run("b").status, Status::finished);
}

TEST_F(Workspaces, FindsARunByItsFirstLetters) {
    add_run("ab12", Status::queued);
    add_run("ab34", Status::queued);
    EXPECT_EQ(workspace.find_run("ab3"), "ab34");
    EXPECT_THAT(test::input_error_of([&] { workspace.find_run("ab"); }), HasSubstr("ab12, ab34"));
    EXPECT_THAT(test::input_error_of([&] { workspace.find_run("../x"); }), HasSubstr("has no run"));
}

TEST_F(Workspaces, AStudysNameCannotLeaveItsFolder) {
    workspace.write_study({.name = "../../a"});
    workspace.write_study({.name = ".././.a"});
    EXPECT_EQ(workspace.read_studies().size(), 2U);
    EXPECT_EQ(workspace.read_study("../../a")->name, "../../a");
}

TEST_F(Workspaces, RefusesAFolderThatIsNoneOrIsNewer) {
    EXPECT_THAT(test::input_error_of([&] { Workspace::open(folder / "missing"); }), HasSubstr("does not exist"));
    folder.write("workspace.json", R"({"format_version": 3})");
    EXPECT_THAT(test::input_error_of([&] { Workspace::open(folder.path()); }), HasSubstr("use a newer release"));
}

TEST(RunIndex, GivesWhatTheFilesSayWhateverBecomesOfIt) {
    const test::ScratchFolder folder;
    const auto workspace = Workspace::create(folder.path());
    RunRecord run{{.method = "std"}, {.status = Status::finished}, {.scores = {{"eval", {{"f1", undefined}}}}}};
    for (run.seed = 100; run.seed < 220; ++run.seed) {
        run.id = std::to_string(run.seed);
        workspace.run(run.id).write(run);
    }
    const auto expect_current = [&] {
        const auto runs = workspace.read_runs();
        ASSERT_EQ(runs.size(), workspace.run_ids().size());
        for (const auto& own : runs) {
            EXPECT_EQ(to_json_text(own), to_json_text(workspace.read_run(own.id)));
        }
    };
    expect_current();
    const auto index = workspace.cache_folder() / "runs.msgpack";
    ASSERT_TRUE(std::filesystem::exists(index));
    workspace.run(run.id).write(run);
    write_file(workspace.run("100").record_path(), "{");
    std::filesystem::remove_all(workspace.run("101").path());
    expect_current();
    auto bytes = read_file(index);
    write_file(index, bytes.replace(bytes.find("std"), 3, "stc"));
    expect_current();
    std::filesystem::resize_file(index, std::filesystem::file_size(index) / 2);
    expect_current();
}

} // namespace
} // namespace eigenscope::store
