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
    /// The memory that other programs left free when the queue last had no worker on this GPU.
    std::uint64_t free_bytes = memory_bytes;

    /// Whether other programs use no more memory than a desktop might, so that waiting for them would not help.
    bool is_nearly_empty_with(std::uint64_t free) const { return free >= memory_bytes / 4 * 3; }
};

/// Decides which runs fit on a GPU, from the peak memory of finished runs and from earlier out-of-memory errors.
class CardRoom {
public:
    /// With `jobs`, that many runs share a GPU whatever their size, until memory runs out.
    explicit CardRoom(std::optional<int> jobs) : jobs_(jobs), most_(jobs.value_or(most_by_default)) {}

    /// Returns a key that is equal for runs that need about the same memory.
    static std::string size_class(const store::RunPlan& run);

    /// Whether a run of class `size` may join the `present` runs. A run whose peak is not yet known gets the GPU to
    /// itself.
    bool admits(const std::string& size, const std::vector<std::string>& present, const Card& card) const;
    /// Whether a run of class `size` could share this GPU with any other run.
    bool may_share(const std::string& size, const Card& card) const;
    /// Whether this class has already run out of memory on a nearly empty GPU, so that a second failure is an error.
    bool is_last_try(const std::string& size, const Card& card) const;

    void record_end(const std::string& size, const spec::WorkerReport& report);
    /// Records that memory ran out with this many runs on one GPU.
    void record_crowding(std::size_t runs);
    /// Records that memory ran out for the queue's only run on a GPU, with `free_bytes` available.
    void record_shortage(const std::string& size, std::uint64_t free_bytes);

private:
    /// Processes take turns on a card, so beyond a few there is no idle time left to fill.
    static constexpr int most_by_default = 4;

    /// The limit on the sum of the runs' busy shares. Beyond it, runs only slow each other down.
    static constexpr double most_busy = 1.25;

    std::uint64_t bytes_for(const std::string& size, const Card& card) const;

    std::optional<int> jobs_;
    int most_;
    std::map<std::string, std::uint64_t> peaks_;
    /// The busy share of the latest run in each size class.
    std::map<std::string, double> busy_shares_;
    std::map<std::string, std::uint64_t> shortages_;
};

} // namespace eigenscope::launch
