#pragma once

#include <fmt/chrono.h>

#include <cstdio>
#include <string>
#include <string_view>

namespace eigenscope {

/// Writes a line to standard error, which is the run's engine.log. Unlike fmt::print, it does not throw when the disk
/// is full.
inline void log_line(std::string_view text) {
    std::fputs((std::string(text) + '\n').c_str(), stderr);
}

/// The current UTC time, in the ISO 8601 form that a run's provenance uses.
inline std::string time_now() {
    return fmt::format("{:%FT%TZ}", std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
}

} // namespace eigenscope
