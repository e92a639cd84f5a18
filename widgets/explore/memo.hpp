#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

namespace eigenscope::widgets {

/// Remembers results by key, and forgets the least recently used beyond a budget. Safe to use from any thread. Two
/// threads that miss at once both compute, so that cancelling one never fails the other.
template <typename Value>
class Memo {
public:
    /// `cost` is in the budget's unit.
    Memo(std::size_t budget, std::size_t (*cost)(const Value&)) : budget_(budget), cost_(cost) {}

    template <typename Compute>
    std::shared_ptr<const Value> get(const std::string& key, const Compute& compute) {
        if (const std::scoped_lock lock(mutex_); places_.contains(key)) {
            entries_.splice(entries_.begin(), entries_, places_.at(key));
            return entries_.front().second;
        }
        auto value = std::make_shared<const Value>(compute());
        const std::scoped_lock lock(mutex_);
        if (!places_.contains(key)) {
            places_[key] = entries_.emplace(entries_.begin(), key, value);
            spent_ += cost_(*value);
        }
        while (spent_ > budget_ && entries_.size() > 1) {
            spent_ -= cost_(*entries_.back().second);
            places_.erase(entries_.back().first);
            entries_.pop_back();
        }
        return value;
    }

private:
    using Entries = std::list<std::pair<std::string, std::shared_ptr<const Value>>>;

    std::size_t budget_;
    std::size_t (*cost_)(const Value&);
    std::size_t spent_ = 0;
    std::mutex mutex_;
    Entries entries_;
    std::unordered_map<std::string, typename Entries::iterator> places_;
};

} // namespace eigenscope::widgets
