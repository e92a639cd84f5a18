// How a queue places runs on GPUs that it shares, with mocks for the workers and for NVIDIA's management library.

#include "core/base/shared_library.hpp"
#include "core/launch/local/queue.hpp"
#include "tests/app/command_line.hpp"

#include <fmt/format.h>

namespace eigenscope::test {
namespace {

class Cards : public CommandLine {
protected:
    using enum spec::Refusal;
    static constexpr std::uint64_t gigabyte = 1'000'000'000;

    void SetUp() override {
        CommandLine::SetUp();
        ::unsetenv("CUDA_VISIBLE_DEVICES");
        // The queue asks for the library by its name, and gets the one that is loaded.
        ASSERT_TRUE(SharedLibrary(MOCK_NVML));
    }

    /// The scratch folder's name keeps the cards apart from those of other tests.
    std::unique_ptr<launch::EnginePool> pool_in(const std::string& name, std::vector<launch::Card> cards,
                                                std::optional<int> jobs = {}, double rest_seconds = 0) {
        std::ranges::for_each(cards, [&](launch::Card& card) { card.uuid += bench.path().filename().string(); });
        const Progress progress{.on_note = [this](std::string_view note) { notes += note; }};
        return std::make_unique<launch::EnginePool>(store::Workspace::create(bench / name), MOCK_WORKER, cards,
                                                    launch::PoolOptions{jobs, progress, rest_seconds});
    }

    void leave_free(const std::string& card, double gigabytes) const {
        ::setenv(("MOCK_FREE_GPU-" + card + bench.path().filename().string()).c_str(),
                 fmt::format("{:.0f}", gigabytes * gigabyte).c_str(), /*replace=*/1);
    }

    store::RunRecord queued(const std::string& id, int batch_size = 4, const std::string& name = "ws") const {
        std::filesystem::create_directories(bench / name / "runs" / id);
        return {{.id = id, .configuration = {.training = {{"device", "auto"}, {"batch_size", batch_size}}}}};
    }

    bool start(launch::EnginePool& pool, const std::string& id, int batch_size = 4,
               const std::string& name = "ws") const {
        return pool.try_start(queued(id, batch_size, name));
    }

    /// Returns what the worker was told: its card, whether this is the last try, and whether it shares the card.
    std::string end(launch::EnginePool& pool, const std::string& id, std::uint64_t peak,
                    spec::Refusal refusal = none) const {
        bench.write("ws/runs/" + id + "/report",
                    fmt::format("{} {} {}\n", peak, busy_share, static_cast<int>(refusal)));
        await([&] { return (pool.reap(), !pool.has(id)); });
        return read_file(bench / "ws/runs" / id / "order");
    }

    /// Has the GPU refuse a run that is alone on it, and waits until the queue has reported that.
    std::string refuse(launch::EnginePool& pool, const std::string& id, spec::Refusal refusal) {
        notes.clear();
        auto order = end(pool, id, 0, refusal);
        await([&] { return (pool.reap(), !notes.empty()); });
        return order;
    }

    std::string notes;
    /// The busy share that the mock runs report.
    double busy_share = 0.2;
};

TEST_F(Cards, AreLockedByTheirIdentityAcrossWorkspaces) {
    auto first = pool_in("ws", {{"b"}});
    const auto second = pool_in("other", {{"b"}, {"a"}});
    ASSERT_TRUE(start(*first, "1"));
    EXPECT_TRUE(start(*second, "2", 4, "other"));
    EXPECT_FALSE(start(*second, "3", 4, "other"));
    EXPECT_THAT(end(*first, "1", 0), testing::EndsWith(" alone"));
    first->dismiss_idle();
    await([&] { return (first->reap(), start(*second, "3", 4, "other")); });
}

TEST_F(Cards, AreSharedOnceAPeakIsKnownAndLessAfterMemoryRanOut) {
    const auto pool = pool_in("ws", {{"a", 24 * gigabyte}});
    ASSERT_TRUE(start(*pool, "1"));
    EXPECT_FALSE(start(*pool, "2"));
    end(*pool, "1", 5 * gigabyte);

    // Three runs of 5 GB and a CUDA context each fit into 85% of the GPU, and four do not.
    EXPECT_TRUE(start(*pool, "2") && start(*pool, "3"));
    EXPECT_FALSE(start(*pool, "large", 64)) << "its peak is unknown";
    EXPECT_TRUE(start(*pool, "4"));
    EXPECT_FALSE(start(*pool, "5"));

    EXPECT_THAT(end(*pool, "4", 0, no_memory), testing::EndsWith(" shared"));
    EXPECT_FALSE(start(*pool, "5"));
    end(*pool, "3", 0, no_memory);
    end(*pool, "2", 5 * gigabyte);
    ASSERT_TRUE(start(*pool, "5"));
    EXPECT_THAT(end(*pool, "5", 0), testing::EndsWith(" alone"));
}

TEST_F(Cards, AreSharedOnlyAsFarAsRunsLeaveThemIdle) {
    const auto pool = pool_in("ws", {{"a", 80 * gigabyte}});
    busy_share = 0.9;
    ASSERT_TRUE(start(*pool, "1"));
    end(*pool, "1", gigabyte);
    ASSERT_TRUE(start(*pool, "2"));
    EXPECT_FALSE(start(*pool, "3"));
    busy_share = 0.5;
    EXPECT_EQ(end(*pool, "2", gigabyte), "0 alone");
    EXPECT_TRUE(start(*pool, "3") && start(*pool, "4"));
    EXPECT_FALSE(start(*pool, "5"));
}

TEST_F(Cards, JobsOverridesThePeaks) {
    const auto pool = pool_in("ws", {{"a", gigabyte}}, 2);
    EXPECT_TRUE(start(*pool, "1") && start(*pool, "2"));
    EXPECT_FALSE(start(*pool, "3"));
}

TEST_F(Cards, ThatOthersHaveFilledAreLeftUntilTheyHaveRoom) {
    const auto pool = pool_in("ws", {{"a", 24 * gigabyte}, {"b", 24 * gigabyte}, {"c", 24 * gigabyte}});
    leave_free("a", 0.3);
    leave_free("b", 12);
    leave_free("c", 20);
    ASSERT_TRUE(start(*pool, "1") && start(*pool, "2"));
    EXPECT_FALSE(start(*pool, "3"));
    leave_free("a", 24);
    ASSERT_TRUE(start(*pool, "3"));
    EXPECT_EQ(end(*pool, "1", 0), "2 alone");
    EXPECT_EQ(end(*pool, "2", 0), "1 alone");
    EXPECT_EQ(end(*pool, "3", 0), "0 alone");
}

TEST_F(Cards, AreSharedOnlyAsFarAsOthersLeaveRoom) {
    const auto pool = pool_in("ws", {{"a", 24 * gigabyte}});
    leave_free("a", 15);
    ASSERT_TRUE(start(*pool, "1"));
    end(*pool, "1", 5 * gigabyte);
    EXPECT_TRUE(start(*pool, "2") && start(*pool, "3"));
    EXPECT_FALSE(start(*pool, "4"));
}

TEST_F(Cards, ThatRanOutOfMemoryGetTheRunAgainOnceTheyHaveMore) {
    const auto pool = pool_in("ws", {{"a", 24 * gigabyte}});
    leave_free("a", 6);
    ASSERT_TRUE(start(*pool, "1"));
    EXPECT_EQ(refuse(*pool, "1", no_memory), "0 alone");
    EXPECT_EQ(notes,
              "GPU 0 refused the run 1: memory ran out, with 6.0 GB of its 24.0 GB free. The run is queued again.");
    EXPECT_FALSE(start(*pool, "1"));
    EXPECT_THAT(pool->waiting_text(), testing::HasSubstr("other programs"));
    leave_free("a", 12);
    ASSERT_TRUE(start(*pool, "1"));
    EXPECT_EQ(end(*pool, "1", 9 * gigabyte), "0 alone");
}

TEST_F(Cards, LetARunEndInAnErrorOnlyIfTheLargestIsEmptyAndTooSmall) {
    const auto pool = pool_in("ws", {{"a", 8 * gigabyte}, {"b", 24 * gigabyte}});
    leave_free("b", 0.5);
    ASSERT_TRUE(start(*pool, "1"));
    EXPECT_EQ(refuse(*pool, "1", no_memory), "0 alone");
    EXPECT_FALSE(start(*pool, "1"));
    leave_free("b", 23);
    ASSERT_TRUE(start(*pool, "1"));
    EXPECT_EQ(refuse(*pool, "1", no_memory), "1 alone");
    ASSERT_TRUE(start(*pool, "1"));
    EXPECT_EQ(end(*pool, "1", 0), "1 last alone");
}

TEST_F(Cards, ThatAreBusyRestWhileTheOthersWork) {
    const auto pool = pool_in("ws", {{"a"}, {"b"}}, {}, /*rest_seconds=*/3600);
    ASSERT_TRUE(start(*pool, "1"));
    EXPECT_EQ(refuse(*pool, "1", busy), "0 alone");
    EXPECT_THAT(notes, testing::HasSubstr("another program has it to itself"));
    ASSERT_TRUE(start(*pool, "1"));
    EXPECT_FALSE(start(*pool, "2"));
    EXPECT_EQ(end(*pool, "1", 0), "1 alone");
}

TEST_F(Cards, KeepToTheirComputeMode) {
    const auto pool =
        pool_in("ws", {{"a", 0, spec::ComputeMode::prohibited}, {"b", 0, spec::ComputeMode::exclusive}}, 2);
    ASSERT_TRUE(start(*pool, "1"));
    EXPECT_FALSE(start(*pool, "2"));
    EXPECT_EQ(end(*pool, "1", 0), "1 alone");
    EXPECT_THAT(input_error_of([&] { start(*pool_in("other", {{"c", 0, spec::ComputeMode::prohibited}}), "3"); }),
                testing::HasSubstr("Prohibited"));
}

TEST_F(Cards, GiveAnIdleWorkerOnlyAnotherSeedOfItsShortRunOutOfTurn) {
    const auto pool = pool_in("ws", {{"a"}});
    EXPECT_FALSE(pool->try_repeat(queued("1")));
    ASSERT_TRUE(start(*pool, "1"));
    EXPECT_FALSE(pool->try_repeat(queued("2")));
    end(*pool, "1", 0);
    EXPECT_FALSE(pool->try_repeat(queued("large", 64)));
    EXPECT_TRUE(pool->try_repeat(queued("2")));
    EXPECT_EQ(end(*pool, "2", 0), "0 alone");
}

} // namespace
} // namespace eigenscope::test
