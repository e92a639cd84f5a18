#pragma once

#include "core/base/error.hpp"
#include "core/base/log.hpp"

#include <filesystem>
#include <functional>

namespace eigenscope::store {

/// Runs `read` on a cache file if there is one, and returns whether that worked. A damaged file counts as a miss.
inline bool read_cached(const std::filesystem::path& path, const std::function<void()>& read) {
    try {
        if (std::filesystem::exists(path)) {
            read();
            return true;
        }
    } catch (const InputError& error) {
        log_line(fmt::format("computing again, as {}", error.what()));
    }
    return false;
}

} // namespace eigenscope::store
