#include "core/base/strings.hpp"
#include "tests/faults/faults.hpp"

#include <csignal>

namespace eigenscope::test {
namespace {

TEST_F(Faults, TwoWindowsAndTwoQueuesTrainEachRunOnce) {
    auto parts = study_of("name = 'repina-i'\nlambda = [0.01, 0.1]\n[[method]]\nname = 'poe'", "");
    // With more slots than one, only the runs' own locks keep the engines apart.
    parts.top = "seeds = [1]\njobs = 16";
    const auto arguments = run_arguments(parts.text());
    const std::array windows = {start_window(parts), start_window(parts)};
    await([&] {
        std::error_code missing;
        return std::distance(std::filesystem::directory_iterator(bench / "ws/logs", missing), {}) == 2;
    });
    const std::array queues = {spawn(EIGENSCOPE_PROGRAM, arguments, {}, "first"),
                               spawn(EIGENSCOPE_PROGRAM, arguments, {}, "second")};
    for (const auto& answer : {finish(queues[0], "first"), finish(queues[1], "second")}) {
        EXPECT_EQ(answer.status, 0) << answer.errors;
    }
    // Each window notes how its own queue ended.
    await([&] {
        return std::ranges::all_of(files_under(bench / "ws/logs"),
                                   [](const auto& log) { return log.second.find("exit status") != std::string::npos; });
    });
    for (const auto& window : windows) {
        EXPECT_FALSE(window.poll());
        window.send(SIGKILL);
    }
    await_all_processes();

    ASSERT_EQ(workspace().run_ids().size(), 4U);
    for (const auto& id : workspace().run_ids()) {
        EXPECT_THAT(split(read_file(workspace().run(id).log_path()), '\n'),
                    testing::Contains(testing::StartsWith("training from")).Times(1));
    }
    for (const auto& [name, log] : files_under(bench / "ws/logs")) {
        EXPECT_THAT(log, testing::EndsWith("exit status 0\n")) << name;
    }
    EXPECT_EQ(differences(results_in(bench / "ws"), unbroken(parts).results), "");
}

TEST_F(Faults, WhatKilledWritersLeftInSharedFoldersIsClearedLater) {
    const auto abandoned = bench.write("ws/cache/targets/.a.h5.00000000.partial", "half");
    const auto in_progress = bench.write("ws/cache/targets/.b.h5.00000000.partial", "half");
    last_write_time(abandoned, std::filesystem::file_time_type::clock::now() - std::chrono::hours(2));
    run(study_of());
    EXPECT_FALSE(exists(abandoned));
    EXPECT_TRUE(exists(in_progress));
}

} // namespace
} // namespace eigenscope::test
