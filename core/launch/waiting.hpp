#pragma once

#include <chrono>
#include <condition_variable>

namespace eigenscope::launch {

/// Sleeps, and returns false as soon as it is stopped.
inline bool wait_out(std::chrono::duration<double> length, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, length, [] { return false; });
    return !stop.stop_requested();
}

} // namespace eigenscope::launch
