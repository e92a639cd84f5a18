#pragma once

// What the fault injector and the tests that read its log agree on.

#include <string>
#include <string_view>

namespace eigenscope::test {

/// Lines are padded to one length, so that a line's offset gives its number without a lock.
inline constexpr std::size_t change_line_bytes = 128;

/// A line is "<program>: <write, sync or rename> <path within the workspace>". An empty filter matches all.
inline bool change_matches(std::string_view line, std::string_view program, std::string_view file) {
    return (program.empty() || line.starts_with(std::string(program) + ':')) &&
           line.find(file) != std::string_view::npos;
}

} // namespace eigenscope::test
