#pragma once

#include "core/base/progress.hpp"
#include "core/base/stopwatch.hpp"
#include "core/launch/local/card_room.hpp"
#include "core/launch/local/engine_reports.hpp"
#include "core/launch/local/worker.hpp"
#include "core/store/workspace.hpp"

#include <list>

namespace eigenscope::launch {

struct PoolOptions {
    /// The number of runs that share the CPU (by default 1) or one GPU (by default as many as fit).
    std::optional<int> jobs;
    /// Receives a note when a GPU refuses a run.
    Progress progress;
    /// How long a GPU is left alone after a refusal. The time doubles with each further refusal in a row, up to 32
    /// times this.
    double rest_seconds = 5;
};

/// The workers that this process started. The CPU's slots are locks in the workspace, and each GPU has one lock for the
/// whole machine. Workers inherit the locks, so a worker that outlives its queue keeps its place.
class EnginePool {
public:
    EnginePool(store::Workspace workspace, std::filesystem::path engine, const std::vector<Card>& cards,
               PoolOptions options);
    /// Tells the workers to checkpoint and exit, and waits for them.
    ~EnginePool();
    EnginePool(const EnginePool&) = delete;
    EnginePool& operator=(const EnginePool&) = delete;

    /// Whether the run needs a bias-only run that has not ended yet.
    bool must_wait(const store::RunRecord& run) const;
    /// Returns false if there is no room for the run.
    bool try_start(const store::RunRecord& run);
    /// Starts the run only if an idle GPU worker has just finished a short run that differs only in its seed, and so
    /// has the CUDA graphs for it.
    bool try_repeat(const store::RunRecord& run);
    /// Says what keeps a queued run from starting while none is running.
    std::string waiting_text() const;
    /// Frees the slots of the workers that have no run.
    void dismiss_idle();
    bool has(const std::string& id) const;
    /// Whether no run is in flight.
    bool empty() const;
    /// Collects the runs that have ended, and records a crash in its run. Returns whether there were any.
    bool reap();

private:
    struct Slot {
        Worker worker;
        /// The GPU's index; empty for a worker on the CPU.
        std::optional<std::size_t> card;
        std::shared_ptr<Socket> card_lock;
        /// The worker's latest run, and the time since that run was ordered.
        store::RunPlan plan;
        Stopwatch clock;
        spec::Refusal refusal = spec::Refusal::none;
    };

    struct WatchedCard : Card {
        /// The number of consecutive refusals, and the time since the last one.
        int refusals = 0;
        Stopwatch since_refusal;
    };

    Slot* idle_slot(std::optional<std::size_t> card);
    Slot* slot_on_cpu(const store::RunRecord& run);
    Slot* slot_on_card(const store::RunRecord& run);
    void order(Slot& slot, const store::RunRecord& run);
    std::vector<std::string> sizes_on(std::size_t card) const;
    bool admits(std::size_t card, const store::RunRecord& run) const;
    void record_report(Slot& slot, const spec::WorkerReport& report);
    /// Called once the worker has exited, and so holds none of the GPU's memory.
    void record_refusal(const Slot& slot);
    Command command_for(const store::RunRecord& run, int lock) const;

    store::Workspace workspace_;
    std::filesystem::path engine_;
    std::vector<WatchedCard> cards_;
    PoolOptions options_;
    /// Whether the latest run that found no GPU was kept out only by other programs.
    bool waits_for_others_ = false;
    CardRoom room_;
    std::list<Slot> slots_;
};

} // namespace eigenscope::launch
