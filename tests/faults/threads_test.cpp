// Tests of the engine's and the store's threads. They do not use LibTorch, so that the thread sanitizer can check them.

#include "app/terminal.hpp"
#include "core/store/heartbeat.hpp"
#include "core/store/snapshot.hpp"
#include "tests/support/fixtures.hpp"

#include <gtest/gtest.h>

#include <csignal>
#include <future>

namespace eigenscope {
namespace {

/// Does what the training loop does until the heartbeat says to stop, and calls `act` once a beat has been written.
void train_until_stopped(store::Heartbeat& heartbeat, const store::RunFolder& folder,
                         const std::function<void()>& act) {
    const auto lock = folder.try_lock();
    folder.write({{.id = "a", .method = "std"}, {.status = store::Status::running}});
    for (bool acted = false; !heartbeat.progress().stop.stop_requested();) {
        heartbeat.set_step(heartbeat.step() + 1, 1);
        heartbeat.set_single_class(true);
        heartbeat.progress().on_advance("Measuring", 0, 0);
        if (folder.read().step > 0 && !std::exchange(acted, true)) {
            act();
        }
    }
}

TEST(Threads, TheHeartbeatGoesOnAndHearsARequestWhileTheRunWorks) {
    const test::ScratchFolder scratch;
    const store::RunFolder folder(scratch / "runs/a");
    store::Heartbeat heartbeat(folder, 0, {});
    train_until_stopped(heartbeat, folder, [&] { folder.request(store::Status::paused); });
    EXPECT_EQ(heartbeat.requested(), store::Status::paused);
}

TEST(Threads, ASignalReachesTheRunThroughTheHeartbeat) {
    const test::ScratchFolder scratch;
    const store::RunFolder folder(scratch / "runs/a");
    store::Heartbeat heartbeat(folder, 0, app::stop_on_signals());
    train_until_stopped(heartbeat, folder, [] { std::raise(SIGTERM); });
    EXPECT_EQ(heartbeat.requested(), std::nullopt);
}

TEST(Threads, ReadersOfAFileThatIsBeingReplacedSeeOneVersionWhole) {
    const test::ScratchFolder scratch;
    const auto write = [&](float value) {
        store::EmbeddingSet set{.cls = Matrix(50, 20)};
        std::ranges::fill(set.cls.values, value);
        store::write_embedding_set(scratch / "set.h5", set);
    };
    const auto take_turns = [&](float value) {
        for (int turn = 0; turn < 10; ++turn) {
            write(value);
            const auto values = store::read_embedding_set(scratch / "set.h5").cls.values;
            EXPECT_EQ(values, std::vector(1000, values.at(0)));
        }
    };
    const std::array others = {std::async(std::launch::async, take_turns, 1.0F),
                               std::async(std::launch::async, take_turns, 2.0F)};
    take_turns(3);
}

} // namespace
} // namespace eigenscope
