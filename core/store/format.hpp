#pragma once

#include <filesystem>
#include <limits>

namespace eigenscope::store {

/// Of every file in a workspace. A higher one is refused.
inline constexpr int format_version = 2;

/// Throws InputError for a file of a later release.
void check_version(int version, const std::filesystem::path& path);

/// Stored as null.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

} // namespace eigenscope::store
