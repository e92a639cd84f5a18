#include "core/base/process.hpp"
#include "core/store/mirror.hpp"
#include "tests/widgets/window_fixture.hpp"
#include "widgets/plot/controls.hpp"

#include <QAction>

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

} // namespace
} // namespace eigenscope::test
