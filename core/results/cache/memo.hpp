#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

namespace eigenscope::results {

/// Remembers results by key, and forgets the least recently used beyond a budget. Safe to use from any thread. Two
/// threads that miss at once both compute, so that cancelling one never fails the other.
template <typename Value>
class Memo {
public:
    /// `cost` returns a value's size in the budget's unit, and is called once for each value.
    Memo(std::size_t budget, std::size_t (*cost)(const Value&)) : budget_(budget), cost_(cost) {}

    template <typename Compute>
    std::shared_ptr<const Value> get(const std::string& key, const Compute& compute) {
        if (const std::scoped_lock lock(mutex_); places_.contains(key)) {
            entries_.splice(entries_.begin(), entries_, places_.at(key));
            return entries_.front().value;
        }
        auto value = std::make_shared<const Value>(compute());
        const std::scoped_lock lock(mutex_);
        if (!places_.contains(key)) {
            places_[key] = entries_.insert(entries_.begin(), {key, value, cost_(*value)});
            spent_ += entries_.front().cost;
        }
        while (spent_ > budget_ && entries_.size() > 1) {
            spent_ -= entries_.back().cost;
            places_.erase(entries_.back().key);
            entries_.pop_back();
        }
        return value;
    }

private:
    struct Entry {
        std::string key;
        std::shared_ptr<const Value> value;
        std::size_t cost;
    };
    using Entries = std::list<Entry>;

    std::size_t budget_;
    std::size_t (*cost_)(const Value&);
    std::size_t spent_ = 0;
    std::mutex mutex_;
    Entries entries_;
    std::unordered_map<std::string, typename Entries::iterator> places_;
};

} // namespace eigenscope::results
