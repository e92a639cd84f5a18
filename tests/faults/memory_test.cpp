#include "tests/faults/faults.hpp"

#include <fstream>
#include <thread>

namespace eigenscope::test {
namespace {

/// The process's memory without mapped libraries, whose size would hide a leak. Returns 0 once the process has ended.
double own_kilobytes(pid_t process) {
    std::ifstream status(fmt::format("/proc/{}/status", process));
    double kilobytes = 0;
    for (std::string word; status >> word;) {
        if (word == "RssAnon:") {
            status >> kilobytes;
        }
    }
    return kilobytes;
}

/// Memory in the run's last quarter is compared with that in its second quarter. EIGENSCOPE_LONG_RUN sets the number of
/// updates.
TEST_F(Faults, MemoryStaysFlatOverALongRun) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "a sanitizer holds freed memory back";
#endif
    const int updates = count_from_environment("EIGENSCOPE_LONG_RUN", 1600);
    auto parts = study_of("name = 'repina-mlp'", "checkpoint_minutes = 0.002\nsnapshots = 20");
    parts.training = fmt::format("epochs = {}\nbatch_size = 4", updates / 16);
    const auto queue = start_queue(parts);
    await([&] { return store::Workspace::exists(bench / "ws") && !workspace().run_ids().empty(); });
    const auto folder = workspace().run(workspace().run_ids().at(0));
    await([&] { return exists(folder.events_path()); });

    const std::map<std::string, pid_t> processes = {{"queue", queue.id()}, {"engine", children_of(queue.id()).at(0)}};
    std::map<std::string, std::array<double, 5>> peaks;
    for (int step = 0; step < updates * 19 / 20 && folder.read().status == store::Status::running;) {
        step = folder.snapshot_steps().empty() ? 0 : folder.snapshot_steps().back();
        for (const auto& [name, process] : processes) {
            auto& peak = peaks[name].at(4 * step / updates);
            peak = std::max(peak, own_kilobytes(process));
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    ASSERT_EQ(finish(queue).status, 0);
    for (const auto& [name, by_quarter] : peaks) {
        fmt::print("{}: {} kB in the second quarter, {} kB in the last\n", name, by_quarter[1], by_quarter[3]);
        EXPECT_GT(by_quarter[3], 0) << name;
        EXPECT_LT(by_quarter[3], 1.03 * by_quarter[1]) << name;
    }
    EXPECT_EQ(peaks.size(), 2U);
}

} // namespace
} // namespace eigenscope::test
