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
    /// How many runs share the CPU, by default 1, or a card, by default as many as fit.
    std::optional<int> jobs;
    /// Is told when a card refuses a run.
    Progress progress;
    /// How long a card is then left alone. It doubles with each further refusal in a row, up to 32 times this.
    double rest_seconds = 5;
};

/// The workers that this process started. The CPU's slots are locks in the workspace, and each card has one for the
/// whole machine. Workers inherit them, so one that outlives its queue keeps its place.
class EnginePool {
public:
    EnginePool(store::Workspace workspace, std::filesystem::path engine, const std::vector<Card>& cards,
               PoolOptions options);
    /// Has the workers checkpoint and end, and waits for them.
    ~EnginePool();
    EnginePool(const EnginePool&) = delete;
    EnginePool& operator=(const EnginePool&) = delete;

    /// Whether its bias-only run is still to end.
    bool must_wait(const store::RunRecord& run) const;
    /// False if there is no room for it.
    bool try_start(const store::RunRecord& run);
    /// Starts it only on a card whose idle worker has just made a short run of the same with another seed, and so has
    /// its graphs.
    bool try_repeat(const store::RunRecord& run);
    /// What keeps a queued run from starting while none is in flight.
    std::string waiting_text() const;
    /// Frees the places of the workers that have no run.
    void dismiss_idle();
    bool has(const std::string& id) const;
    /// Whether no run is in flight.
    bool empty() const;
    /// Collects the runs that have ended, and records a crash in its run. Returns whether there were any.
    bool reap();

private:
    struct Seat {
        Worker worker;
        /// Nothing on the CPU.
        std::optional<std::size_t> card;
        std::shared_ptr<Socket> card_lock;
        /// Its latest run, and the time since that was ordered.
        store::RunPlan plan;
        Stopwatch clock;
        spec::Refusal refusal = spec::Refusal::none;
    };

    struct WatchedCard : Card {
        /// In a row, and the time since the last.
        int refusals = 0;
        Stopwatch since_refusal;
    };

    Seat* idle_seat(std::optional<std::size_t> card);
    Seat* seat_on_cpu(const store::RunRecord& run);
    Seat* seat_on_card(const store::RunRecord& run);
    void order(Seat& seat, const store::RunRecord& run);
    std::vector<std::string> sizes_on(std::size_t card) const;
    bool admits(std::size_t card, const store::RunRecord& run) const;
    void record_report(Seat& seat, const spec::WorkerReport& report);
    /// Once its worker has ended, and so holds none of the card's memory.
    void record_refusal(const Seat& seat);
    Command command_for(const store::RunRecord& run, int lock) const;

    store::Workspace workspace_;
    std::filesystem::path engine_;
    std::vector<WatchedCard> cards_;
    PoolOptions options_;
    /// Whether the latest run that found no card would have found one but for other programs.
    bool waits_for_others_ = false;
    CardRoom room_;
    std::list<Seat> seats_;
};

} // namespace eigenscope::launch
