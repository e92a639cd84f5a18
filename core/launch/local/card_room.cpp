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

std::uint64_t CardRoom::bytes_for(const std::string& size, const Card& card) const {
    // A margin for what the allocator does not count: a process's CUDA context and kernels, and longer batches than
    // those seen so far.
    constexpr std::uint64_t context_bytes = 1'000'000'000;
    if (shortages_.contains(size)) {
        // Another try is worth its time only with clearly more free memory.
        return shortages_.at(size) + card.memory_bytes / 20;
    }
    return (peaks_.contains(size) ? peaks_.at(size) : 0) + context_bytes;
}

bool CardRoom::admits(const std::string& size, const std::vector<std::string>& present, const Card& card) const {
    constexpr double usable_share = 0.85;
    if (present.empty()) {
        return card.is_nearly_empty_with(card.free_bytes) || bytes_for(size, card) <= card.free_bytes;
    }
    auto all = present;
    all.push_back(size);
    if (std::ssize(all) > most_ || !std::ranges::all_of(all, [&](const auto& own) { return may_share(own, card); })) {
        return false;
    }
    std::uint64_t bytes = 0;
    double busy = 0;
    for (const auto& own : jobs_ ? std::vector<std::string>() : all) {
        bytes += bytes_for(own, card);
        busy += busy_shares_.at(own);
    }
    return static_cast<double>(bytes) <= usable_share * static_cast<double>(card.free_bytes) && busy <= most_busy;
}

bool CardRoom::may_share(const std::string& size, const Card& card) const {
    return card.mode == spec::ComputeMode::shared && most_ > 1 && !shortages_.contains(size) &&
           (jobs_ || (busy_shares_.contains(size) && 2 * busy_shares_.at(size) <= most_busy));
}

bool CardRoom::is_last_try(const std::string& size, const Card& card) const {
    return shortages_.contains(size) && card.is_nearly_empty_with(shortages_.at(size)) &&
           card.is_nearly_empty_with(card.free_bytes);
}

void CardRoom::record_end(const std::string& size, const spec::WorkerReport& report) {
    if (report.peak_bytes > 0) {
        peaks_[size] = std::max(peaks_[size], report.peak_bytes);
        busy_shares_[size] = report.busy_share;
        shortages_.erase(size);
    }
}

void CardRoom::record_shortage(const std::string& size, std::uint64_t free_bytes) {
    shortages_[size] = std::max(shortages_[size], free_bytes);
}

void CardRoom::record_crowding(std::size_t runs) {
    most_ = std::max(1, std::min(most_, static_cast<int>(runs) - 1));
}

} // namespace eigenscope::launch
