#include "core/base/files.hpp"
#include "core/base/process.hpp"
#include "core/store/mirror.hpp"
#include "tests/cluster/private_sshd.hpp"
#include "tests/widgets/window_fixture.hpp"
#include "widgets/plot/controls.hpp"

#include <QAction>
#include <QListView>

namespace eigenscope::test {
namespace {

TEST_F(Window, FollowsACopyReadOnlyAndSaysHowOldItIs) {
    if (!find_program("rsync")) {
        GTEST_SKIP() << "rsync is not installed";
    }
    const auto copy = bench / "copy";
    const auto run_and_copy = [&](const std::string& seeds) {
        const auto study = bench.write("study.toml", StudyParts{.top = seeds}.text());
        ASSERT_EQ(output_of(EIGENSCOPE_PROGRAM, {"run", study, "--workspace", workspace_path()}).status, 0);
        ASSERT_EQ(output_of(EIGENSCOPE_PROGRAM, {"mirror", workspace_path(), copy}).status, 0);
    };
    run_and_copy("seeds = [1]");
    window->open_workspace(copy);
    EXPECT_THAT(at<QLabel>("mirror_fresh").text().toStdString(),
                testing::ContainsRegex("^Read-only copy of .* s ago$"));
    click_run(0);
    EXPECT_TRUE(window->findChild<QAction*>("folder")->isEnabled());
    EXPECT_FALSE(window->findChild<QAction*>("delete")->isEnabled());

    run_and_copy("seeds = [1, 2]");
    wait_until([&] { return state().contents().runs.size() == 2; });

    auto mark = *store::read_mirror(copy);
    mark.copied_at -= 7200;
    store::write_mirror(copy, mark);
    EXPECT_THAT(at<QLabel>("mirror_stale").text().toStdString(), testing::EndsWith("as of 2 h 00 min ago"));
}

TEST_F(Window, LaunchesOnAServerAndCatchesUpAfterABrokenLink) {
    if (!PrivateSshd::is_installed()) {
        GTEST_SKIP() << "sshd is not installed: Debian's openssh-server, openssh-client and rsync";
    }
    using store::Status;
    PrivateSshd sshd(EIGENSCOPE_PROGRAM);
    const auto press = [&](const QString& name) { QTest::mouseClick(&at(name), Qt::LeftButton, {}, {8, 8}); };
    const auto listed = [&](const char* status) {
        return at<QListView>("runs").model()->index(0, 0).data().toString().contains(status);
    };
    const auto there = store::Workspace::create(sshd.home() / "my runs");
    // The run stays queued for as long as the host's one slot is taken.
    auto slot = store::FileLock::try_acquire(there.cache_folder() / "slots" /
                                             (store::file_name_for(store::host_name()) + "-cpu0"));
    // The copy is not the fixture's workspace, because the fixture would try to stop that workspace's runs locally.
    const auto copy = bench / "copy";
    window->open_files({bench.write("study.toml", StudyParts{.training = "epochs = 1\ndevice = 'cpu'"}.text())});
    press("on_ssh");
    type(at("host"), "-x");
    wait_until([&] { return at<QLabel>("remark", &at("host_field")).text().contains("no host name"); });
    type(at("host"), "gpu");
    type(at("host_folder"), "my runs");
    type(at("workspace"), copy);
    click("launch");

    wait_until([&] { return listed("queued"); });
    click("pause");
    wait_until([&] { return listed("paused"); });
    const auto id = there.run_ids().at(0);
    EXPECT_EQ(there.read_run(id).status, Status::paused);
    click("play");
    wait_until([&] { return listed("queued"); });

    sshd.cut_link();
    click("update_copy");
    EXPECT_THAT(at<QLabel>("mirror_stale").text().toStdString(),
                testing::ContainsRegex("^Copy of the runs on gpu, as of .* ago. The latest update failed"));
    slot = {};
    wait_until([&] { return there.read_run(id).status == Status::finished; });
    sshd.restore_link();
    at("mirror_fresh");
    wait_until([&] { return listed("finished"); });

    click_run(0);
    EXPECT_FALSE(window->findChild<QAction*>("delete")->isEnabled());
    window->findChild<QAction*>("fetch")->trigger();
    const auto weights = store::Workspace::open(copy).run(id).checkpoint_path();
    wait_until([&] { return exists(weights); });
    EXPECT_EQ(read_file(weights), read_file(there.run(id).checkpoint_path()));
}

} // namespace
} // namespace eigenscope::test
