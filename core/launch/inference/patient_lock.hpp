#pragma once

#include "core/base/error.hpp"

#include <chrono>
#include <mutex>

namespace eigenscope::launch {

/// Waits for a mutex that another thread may hold for a long time. Throws Cancelled if a stop is requested.
inline std::unique_lock<std::timed_mutex> lock_unless_stopped(std::timed_mutex& mutex, const std::stop_token& stop) {
    constexpr auto patience = std::chrono::milliseconds(50);
    std::unique_lock lock(mutex, std::defer_lock);
    while (!lock.try_lock_for(patience)) {
        throw_if_cancelled(stop);
    }
    return lock;
}

} // namespace eigenscope::launch
