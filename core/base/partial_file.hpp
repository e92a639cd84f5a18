#pragma once

#include <filesystem>
#include <string_view>

namespace eigenscope {

/// The extension of a temporary file that `replace_file` is still writing, or left behind when it was killed.
inline constexpr std::string_view partial_extension = ".partial";

inline bool is_partial_file(const std::filesystem::path& path) {
    return path.extension() == partial_extension && path.filename().string().starts_with('.');
}

} // namespace eigenscope
