#pragma once

#include "core/store/run_plan.hpp"

#include <optional>

namespace eigenscope::launch {

/// Decides how many runs share a GPU, from the peaks of those that have ended.
class CardRoom {
public:
    /// With `jobs`, so many share it whatever they need, until memory runs out.
    explicit CardRoom(std::optional<int> jobs) : jobs_(jobs), most_(jobs.value_or(most_by_default)) {}

    /// Equal for runs that need about the same memory.
    static std::string size_class(const store::RunPlan& run);

    /// Whether a run of that class may join those. One whose peak is not yet known has the card to itself.
    bool admits(const std::string& size, const std::vector<std::string>& present, std::uint64_t card_bytes) const;
    /// Whether any run could join it there.
    bool may_share(const std::string& size) const { return most_ > 1 && (jobs_ || peaks_.contains(size)); }

    void record_peak(const std::string& size, std::uint64_t bytes);
    /// Memory ran out with so many on a card.
    void record_crowding(std::size_t runs);

private:
    /// Processes take turns on a card, so beyond a few there is no idle time left to fill.
    static constexpr int most_by_default = 4;

    std::optional<int> jobs_;
    int most_;
    std::map<std::string, std::uint64_t> peaks_;
};

} // namespace eigenscope::launch
