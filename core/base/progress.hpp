#pragma once

#include "core/base/error.hpp"

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string_view>

namespace eigenscope {

/// Lets a long task report progress to its caller and learn when to stop. Callbacks run on the working thread.
struct Progress {
    /// `total` is 0 where it is unknown. Downloads count bytes.
    std::function<void(std::string_view activity, std::uint64_t done, std::uint64_t total)> on_advance;
    /// Receives a message for the user that is not an error, such as a guess that was made.
    std::function<void(std::string_view text)> on_note;
    std::stop_token stop;

    /// Throws Cancelled once a stop was requested.
    void advance(std::string_view activity, std::uint64_t done, std::uint64_t total) const {
        throw_if_cancelled(stop);
        if (on_advance) {
            on_advance(activity, done, total);
        }
    }

    void note(std::string_view text) const {
        if (on_note) {
            on_note(text);
        }
    }
};

} // namespace eigenscope
