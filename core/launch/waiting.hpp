#pragma once

#include <chrono>
#include <condition_variable>

namespace eigenscope::launch {

/// Sleeps for `length`, but returns false as soon as a stop is requested.
inline bool wait_out(std::chrono::duration<double> length, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, length, [] { return false; });
    return !stop.stop_requested();
}

} // namespace eigenscope::launch
