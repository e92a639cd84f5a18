#pragma once

#include "core/train/device_cache.hpp"

#include <any>
#include <functional>
#include <map>
#include <string>

namespace eigenscope::run {

/// A cache that a worker keeps from run to run. A key must name everything that its value depends on, so that no run's
/// results depend on the runs before it.
class WorkerCache {
public:
    /// `bytes_of` estimates a value's size. When the values outgrow their budget, all are dropped.
    template <typename Make, typename Size>
    auto get(const std::string& key, const Make& make, const Size& bytes_of) {
        using Value = decltype(make());
        if (const auto* known = find<Value>(key)) {
            return *known;
        }
        Value value = make();
        keep(key, value, std::invoke(bytes_of, value));
        return value;
    }

    /// Returns null if the key has no value. The pointer is valid until the next `keep`.
    template <typename Value>
    const Value* find(const std::string& key) const {
        const auto found = values_.find(key);
        return found == values_.end() ? nullptr : std::any_cast<Value>(&found->second);
    }

    template <typename Value>
    void keep(const std::string& key, const Value& value, std::size_t bytes) {
        constexpr std::size_t budget = 512 << 20;
        if (bytes_ + bytes > budget && bytes <= budget) {
            values_.clear();
            bytes_ = 0;
        }
        if (bytes_ + bytes <= budget) {
            values_[key] = value;
            bytes_ += bytes;
        }
    }

    train::DeviceCache& on_device() { return on_device_; }

private:
    std::map<std::string, std::any> values_;
    std::size_t bytes_ = 0;
    train::DeviceCache on_device_;
};

} // namespace eigenscope::run
