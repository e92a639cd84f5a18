#include "core/launch/local/card_room.hpp"

#include <algorithm>

namespace eigenscope::launch {

std::string CardRoom::size_class(const store::RunPlan& run) {
    const auto& settings = run.configuration;
    std::string size = settings.model.hash + ' ' + settings.task.name + ' ' + run.methods_text();
    for (const auto* key : {"batch_size", "micro_batch_size", "max_length", "precision"}) {
        size += ' ' + (settings.training.contains(key) ? spec::value_text(settings.training.at(key)) : "");
    }
    return size;
}

bool CardRoom::admits(const std::string& size, const std::vector<std::string>& present,
                      std::uint64_t card_bytes) const {
    // For what the allocator does not count: a process's context and kernels, and longer batches than were seen.
    constexpr std::uint64_t context_bytes = 1'000'000'000;
    constexpr double usable_share = 0.85;
    if (present.empty()) {
        return true;
    }
    auto all = present;
    all.push_back(size);
    if (std::ssize(all) > most_ || !std::ranges::all_of(all, [this](const auto& own) { return may_share(own); })) {
        return false;
    }
    std::uint64_t bytes = 0;
    std::ranges::for_each(jobs_ ? std::vector<std::string>() : all,
                          [&](const auto& own) { bytes += peaks_.at(own) + context_bytes; });
    return static_cast<double>(bytes) <= usable_share * static_cast<double>(card_bytes);
}

void CardRoom::record_peak(const std::string& size, std::uint64_t bytes) {
    if (bytes > 0) {
        peaks_[size] = std::max(peaks_[size], bytes);
    }
}

void CardRoom::record_crowding(std::size_t runs) {
    most_ = std::max(1, std::min(most_, static_cast<int>(runs) - 1));
}

} // namespace eigenscope::launch
