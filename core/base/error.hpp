#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <stop_token>
#include <utility>

namespace eigenscope {

/// Something that the user gave is wrong. The message names the cause and the fix; commands exit with 2.
class InputError : public std::runtime_error {
public:
    template <typename... Args>
    explicit InputError(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Thrown by long work whose stop token was triggered.
class Cancelled : public std::runtime_error {
public:
    Cancelled() : std::runtime_error("cancelled") {}
};

inline void throw_if_cancelled(const std::stop_token& stop) {
    if (stop.stop_requested()) {
        throw Cancelled();
    }
}

} // namespace eigenscope
