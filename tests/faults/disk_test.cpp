#include "core/base/random.hpp"
#include "tests/faults/faults.hpp"
#include "tests/faults/injector.hpp"

#include <linux/capability.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <fstream>
#include <future>

namespace eigenscope::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// Gives this process and its children a private mount namespace. Without root, that takes a user namespace.
bool enter_private_mounts() {
    const auto user = ::getuid();
    const auto group = ::getgid();
    if (::unshare(CLONE_NEWNS) != 0) {
        if (::unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) {
            return false;
        }
        std::ofstream("/proc/self/setgroups") << "deny";
        std::ofstream("/proc/self/uid_map") << fmt::format("{0} {0} 1", user);
        std::ofstream("/proc/self/gid_map") << fmt::format("{0} {0} 1", group);
    }
    return ::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
}

class Disk : public Faults {
protected:
    /// Finishes a run that no fault may touch.
    void finish_a_bystander() {
        run(study_of("name = 'std'"));
        bystander_ = workspace().run(run_of("std").id).path();
        bystanders_files_ = files_under(bystander_);
    }

    void expect_an_unharmed_bystander() const {
        EXPECT_EQ(differences(files_under(bystander_), bystanders_files_), "");
    }

    void expect_lack_of_space(const CommandResult& answer) const {
        EXPECT_EQ(answer.status, 1) << answer.errors;
        EXPECT_THAT(answer.errors, HasSubstr("No space left on device"));
        for (const auto& run : listed_runs()) {
            EXPECT_NE(run["status"], "running");
        }
        expect_an_unharmed_bystander();
    }

    void expect_that_it_can_only_be_read(const std::string& cause) {
        const auto before = files_under(bench / "ws");
        const auto refusal = as_a_user(run_arguments(parts.text()));
        EXPECT_EQ(refusal.status, 2);
        EXPECT_THAT(refusal.errors, testing::AllOf(HasSubstr("cannot write to the workspace"), HasSubstr(cause)));
        EXPECT_THAT(as_a_user({"runs", bench / "ws"}).errors, HasSubstr("finished"));
        const auto report = as_a_user({"report", bench / "ws", "--out", bench / "report"});
        EXPECT_EQ(report.status, 0) << report.errors;
        const auto inside = as_a_user({"report", bench / "ws", "--out", bench / "ws/report"});
        EXPECT_THAT(inside.errors, HasSubstr(cause));
        EXPECT_EQ(differences(files_under(bench / "ws"), before), "");
    }

    /// Root would override permissions. That capability belongs to a thread, so a thread gives it up and starts the
    /// program.
    CommandResult as_a_user(const Arguments& arguments) {
        return std::async(std::launch::async,
                          [&] {
                              ::prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
                              return finish(spawn(EIGENSCOPE_PROGRAM, arguments));
                          })
            .get();
    }

    static void set_writable(const fs::path& folder, bool writable) {
        const auto change = writable ? fs::perm_options::add : fs::perm_options::remove;
        fs::permissions(folder, fs::perms::owner_write, change);
        for (const auto& entry : fs::recursive_directory_iterator(folder)) {
            fs::permissions(entry, fs::perms::owner_write, change);
        }
    }

    const StudyParts parts = study_of("name = 'std'\n[[method]]\nname = 'repina-mlp'");

private:
    fs::path bystander_;
    Parts bystanders_files_;
};

/// The workspace is a file system of its own, of 8 MB.
class SmallDisk : public Disk {
protected:
    void SetUp() override {
        fs::create_directory(bench / "ws");
        if (!enter_private_mounts() || ::mount("tmpfs", (bench / "ws").c_str(), "tmpfs", 0, "size=8m") != 0) {
            GTEST_SKIP() << "this user may not mount a file system, even in a namespace";
        }
    }

    void TearDown() override { ::umount2((bench / "ws").c_str(), MNT_DETACH); }

    void fill() const { std::ofstream(bench / "ws/filler") << std::string(8 << 20, 'x'); }
};

TEST_F(SmallDisk, AStudyThatWillNotFitDoesNotStart) {
    finish_a_bystander();
    fill();
    const auto answer = try_run(parts);
    EXPECT_EQ(answer.status, 2);
    EXPECT_THAT(answer.errors, HasSubstr("more than the 0 B that are free"));
    EXPECT_EQ(workspace().run_ids().size(), 1U);
}

TEST_F(SmallDisk, ThatFillsDuringARunLosesNothing) {
    finish_a_bystander();
    const auto queue = start_and_hold(parts);
    fill();
    lift_fault();
    expect_lack_of_space(finish(queue));
    fs::remove(bench / "ws/filler");
    expect_recovery(parts);
}

TEST_F(SmallDisk, MountedReadOnlyCanStillBeRead) {
    finish_a_bystander();
    ASSERT_EQ(::mount(nullptr, (bench / "ws").c_str(), nullptr, MS_REMOUNT | MS_RDONLY, nullptr), 0);
    expect_that_it_can_only_be_read("Read-only file system");
}

/// A single failed write is the harder case, since later writes succeed and the file must still not count as complete.
/// EIGENSCOPE_FULL_DISKS sets the number of faults.
TEST_F(Disk, RunningOutOfSpaceAtAnyWriteIsNamedAndLosesNothing) {
    finish_a_bystander();
    fs::rename(bench / "ws", bench / "start");
    const auto restart = [&] {
        fs::remove_all(bench / "ws");
        fs::copy(bench / "start", bench / "ws", fs::copy_options::recursive);
    };
    restart();
    ASSERT_EQ(try_run(parts, under({})).status, 0);
    const auto all_changes = changes();

    const std::array files = {"checkpoint", "snapshots", "events", "run.json", "cache", "studies", "checkpoint"};
    for (int trial = 0; trial < count_from_environment("EIGENSCOPE_FULL_DISKS", 2) && !HasFailure(); ++trial) {
        Fault fault{.effect = trial % 2 == 0 ? "fail" : "fill", .file = files[trial % files.size()]};
        const auto last_write = std::ranges::count_if(all_changes, [&](const auto& change) {
            return change_matches(change, "", fault.file) && change_matches(change, "", ": write ");
        });
        fault.at = 1 + Random(derive_seed(0, "full disks", trial)).below(last_write);
        restart();
        const auto answer = try_run(parts, under(fault));
        const auto hit = fmt::format("trial {}: {} at {}", trial, fault.effect, changes().at(fault.at - 1));
        SCOPED_TRACE(hit);
        fmt::print("{}\n", hit);
        expect_lack_of_space(answer);
        expect_recovery(parts);
    }
}

TEST_F(Disk, ACommandWhoseFileDoesNotFitEndsInGoodOrderAndLeavesNone) {
    const Arguments embedding = {"embed", bench / "eval.tsv", "--model", bench / "model", "--out", bench / "ws/x.h5"};
    const auto answer = finish(spawn(EIGENSCOPE_PROGRAM, embedding, under({.effect = "fill", .at = 2})));
    EXPECT_EQ(answer.status, 1);
    EXPECT_THAT(answer.errors, HasSubstr("x.h5: No space left on device"));
    EXPECT_TRUE(fs::is_empty(bench / "ws"));
}

TEST_F(Disk, AFolderWithoutTheRightToWriteCanStillBeRead) {
    finish_a_bystander();
    set_writable(bench / "ws", false);
    expect_that_it_can_only_be_read("Permission denied");
    auto elsewhere = run_arguments(parts.text(), "ws/inner");
    EXPECT_THAT(as_a_user(elsewhere).errors, HasSubstr("cannot make a workspace"));
    set_writable(bench / "ws", true);
}

TEST_F(Disk, OneRunsReadOnlyFolderHoldsUpNoOtherRun) {
    const auto locked = interrupt(parts);
    set_writable(locked.path(), false);
    const auto answer = as_a_user(run_arguments(parts.text()));
    EXPECT_EQ(answer.status, 1);
    EXPECT_THAT(answer.errors, HasSubstr(locked.path().string() + "/lock: Permission denied"));
    EXPECT_EQ(run_of("repina-mlp").status, store::Status::finished);
    set_writable(locked.path(), true);
    expect_recovery(parts);
}

} // namespace
} // namespace eigenscope::test
