#pragma once

#include "core/spec/compute_mode.hpp"
#include "core/spec/worker_messages.hpp"
#include "core/store/run_plan.hpp"

#include <optional>

namespace eigenscope::launch {

struct Card {
    std::string uuid;
    std::uint64_t memory_bytes = 0;
    spec::ComputeMode mode = spec::ComputeMode::shared;
    /// What other programs left free when the queue last had no worker on it.
    std::uint64_t free_bytes = memory_bytes;

    /// Whether they hold no more than a desktop's screen might, so that waiting for them would be in vain.
    bool is_nearly_empty_with(std::uint64_t free) const { return free >= memory_bytes / 4 * 3; }
};

/// Decides which runs fit on a GPU, from what those that have ended took of it, and the refusals of those that did not.
class CardRoom {
public:
    /// With `jobs`, so many share it whatever they need, until memory runs out.
    explicit CardRoom(std::optional<int> jobs) : jobs_(jobs), most_(jobs.value_or(most_by_default)) {}

    /// Equal for runs that need about the same memory.
    static std::string size_class(const store::RunPlan& run);

    /// Whether a run of that class may join those. One whose peak is not yet known has the card to itself.
    bool admits(const std::string& size, const std::vector<std::string>& present, const Card& card) const;
    /// Whether any run could join it there.
    bool may_share(const std::string& size, const Card& card) const;
    /// Whether memory has run out with as much free as this card can offer, so that a second time is an error.
    bool is_last_try(const std::string& size, const Card& card) const;

    void record_end(const std::string& size, const spec::WorkerReport& report);
    /// Memory ran out with so many on a card.
    void record_crowding(std::size_t runs);
    /// It ran out for a run that was alone of the queue's, although so much was free.
    void record_shortage(const std::string& size, std::uint64_t free_bytes);

private:
    /// Processes take turns on a card, so beyond a few there is no idle time left to fill.
    static constexpr int most_by_default = 4;

    /// Runs that together would keep a card busier than this only take each other's turns.
    static constexpr double most_busy = 1.25;

    std::uint64_t bytes_for(const std::string& size, const Card& card) const;

    std::optional<int> jobs_;
    int most_;
    std::map<std::string, std::uint64_t> peaks_;
    /// Of each class's latest run.
    std::map<std::string, double> busy_shares_;
    std::map<std::string, std::uint64_t> shortages_;
};

} // namespace eigenscope::launch
